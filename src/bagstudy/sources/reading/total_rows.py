"""Rows of totals, which would be fitted as if they were observations."""

import numpy as np
import polars as pl

from bagstudy.errors import StudyError
from bagstudy.sources.reading.marks import LABELLED, LINE, ROW
from bagstudy.sources.reading.numerals import Values


def refuse(values: Values, summed: list[str], features: list[str], response: str, used: pl.DataFrame) -> None:
    """`values` has the whole file, since a total also covers the rows that `data.where` leaves out.

    `summed` and `features` are the file's own columns behind the response and exposure, and the features.
    """
    table = values.table
    amounts = [values.or_null(name).fill_null(0).clip(-1e100, 1e100).to_numpy() for name in summed]
    gaps = _gaps(table, features)
    sparse = (gaps > np.median(gaps)) & (2 * gaps >= len(features))
    summary = _labelled_summaries(table[LABELLED].to_numpy(), sparse, amounts)
    # A count or an average below the table fills no feature, where other rows fill most.
    summary[-1] |= gaps[-1] == len(features) > 1 and sparse.sum() == 1
    if amounts:
        summary |= _sums_above(amounts, sparse) | _sums_above([a[::-1] for a in amounts], sparse[::-1])[::-1]
        summary |= _sums_of_the_rest(amounts)
        summary |= _unlabelled_subtotals(sparse, amounts[-1])
    found = table.filter(summary).join(used, on=ROW, how="semi", maintain_order="left")
    if len(found):
        raise StudyError(
            f"data.path: line {found[0, LINE]} (row {found[0, ROW]}) holds a total of {response!r} or "
            "another summary, not an observation. Delete all such rows, or leave them out with data.where."
        )


def refuse_labelled(table: pl.DataFrame, features: list[str]) -> None:
    """Of rows to predict, which have no response to add up: a total has its label, and lacks features."""
    gaps = _gaps(table, features)
    lacking = gaps > np.median(gaps)
    summary = _labelled_summaries(table[LABELLED].to_numpy(), lacking, []) & lacking
    if summary.any():
        raise StudyError(
            f"data.path: line {table.filter(summary)[0, LINE]} holds a total or another summary, not a row "
            "to predict. Delete all such rows."
        )


def _gaps(table: pl.DataFrame, features: list[str]) -> np.ndarray:
    return sum((table[name].is_null().to_numpy() for name in features), np.zeros(len(table), int))


def _labelled_summaries(labelled: np.ndarray, sparse: np.ndarray, amounts: list[np.ndarray]) -> np.ndarray:
    """Total is also a kind of cover, so most rows with such a label must look like summaries too."""
    if not labelled.any():
        return labelled.copy()
    rows = np.flatnonzero(labelled)
    evidence = sparse[rows] | (rows == len(labelled) - 1)
    if amounts:
        evidence |= _sums_between(labelled, amounts[-1])
    return labelled & (evidence.mean() > 0.7)


def _unlabelled_subtotals(sparse: np.ndarray, amount: np.ndarray) -> np.ndarray:
    """The rows that lack most features, if they are large and mostly the sums of the rows between them."""
    large = sparse.sum() > 1 and np.abs(amount[sparse]).mean() > 2 * np.abs(amount[~sparse]).mean()
    return sparse & (large and _sums_between(sparse, amount).mean() > 0.6)


def _sums_between(marked: np.ndarray, amount: np.ndarray) -> np.ndarray:
    """For each marked row, whether it is the sum of the rows up to the marked row before or after it."""
    blocks = np.bincount(np.cumsum(marked), np.where(marked, 0, amount))
    return _close(amount[marked], blocks[:-1]) | _close(amount[marked], blocks[1:])


def _sums_above(amounts: list[np.ndarray], sparse: np.ndarray) -> np.ndarray:
    """The rows that equal the sum of all before them, as a first subtotal does, and hardly by chance."""
    y = amounts[0]
    largest = np.r_[0, np.maximum.accumulate(np.abs(y))[:-1]] * _margin(y)
    terms = np.cumsum(y != 0) - 1
    agree = [_close(amount, np.cumsum(amount) - amount) for amount in amounts]
    telling = sparse | (np.abs(y) >= 100) | (y % 1 != 0) if len(amounts) == 1 else sparse | agree[1]
    return agree[0] & (np.abs(y) > largest) & (terms >= np.where(telling, 5, 20))


def _sums_of_the_rest(amounts: list[np.ndarray]) -> np.ndarray:
    y = np.abs(amounts[0])
    halves = np.all([_close(amount, amount.sum() - amount) for amount in amounts], axis=0)
    return (
        halves
        & (y > np.sort(y)[-2:][0] * _margin(amounts[0]))
        & (np.count_nonzero(y) > (20 if len(amounts) == 1 else 5))
    )


def _margin(y: np.ndarray) -> int:
    """How far a total must exceed its largest term. Terms of both signs often sum to one of them."""
    return 1 if y.min() >= 0 else 3


def _close(total: np.ndarray, parts: np.ndarray) -> np.ndarray:
    return (np.abs(total - parts) <= 1e-4 * np.abs(total)) & (total != 0)
