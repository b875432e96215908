"""A training table, ranked and sorted once for all the trees that will be grown on it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.tree.resampling import whole_numbers

HUGE = 1e60
CELLS_PER_BIN = 16  # a numeric feature is binned when its values are shared by so many cells on average


class Table(NamedTuple):
    """Rows with identical features form one cell. A cell's features are ranks among the distinct values.

    A category's rank is its code. Each feature's last rank stands for a missing value.
    """

    y: NDArray[np.float64]  # per row
    exposure: NDArray[np.float64]  # per row
    cell: NDArray[np.uint32]  # per row
    lowest: float  # of y
    highest: float  # of y
    levels: NDArray[np.int64]  # per feature: 0 if numeric
    ranks: NDArray[np.uint32]  # [feature, cell]
    values: NDArray[np.float64]  # a feature's value of rank r is values[offsets[feature] + r]
    offsets: NDArray[np.int64]
    line: NDArray[np.int64]  # per feature: its line of `order`, or -1 if it is scanned by bins
    order: NDArray[np.uint32]  # [line, position]: the cells in ascending order of a feature

    def cell_features(self) -> NDArray[np.float64]:
        """The row of x that each cell stands for."""
        return self.values[self.offsets[:-1, None] + self.ranks].T


def prepare(
    x: ArrayLike, y: ArrayLike, exposure: ArrayLike | None = None, levels: ArrayLike | None = None
) -> Table:
    """Rank, merge and sort the rows. `y` is the response over exposure, and NaN in `x` is missing.

    `levels` holds 0 for a numeric column, and k for one of categories coded 0 to k - 1.
    """
    x, y = np.asarray(x, np.float64), np.array(y, np.float64)
    exposure = np.ones(y.shape) if exposure is None else np.array(exposure, np.float64)
    _check_rows(x, y, exposure)
    levels = np.zeros(x.shape[1], np.int64) if levels is None else whole_numbers("levels", levels)
    if len(levels) != x.shape[1]:
        raise ValueError(f"levels has {len(levels)} entries, but x has {x.shape[1]} columns")
    values, ranks = zip(*(_rank(x[:, j], j, k) for j, k in enumerate(levels)), strict=True)
    sizes = np.array([len(distinct) for distinct in values])
    cell, first = _merge(ranks, sizes)
    cell_ranks = np.array([column[first] for column in ranks], np.uint32)
    by_order = (levels == 0) & (sizes * CELLS_PER_BIN > len(first))
    order = [np.argsort(column, kind="stable") for column in cell_ranks[by_order]]
    if not by_order.all():
        order.append(np.arange(len(first)))
    return Table(
        y=y,
        exposure=exposure,
        cell=cell.astype(np.uint32),
        lowest=float(y.min()),
        highest=float(y.max()),
        levels=levels,
        ranks=cell_ranks,
        values=np.concatenate(values),
        offsets=np.concatenate([[0], sizes.cumsum()]),
        line=np.where(by_order, by_order.cumsum() - 1, -1),
        order=np.array(order, np.uint32),
    )


def _check_rows(x: NDArray, y: NDArray, exposure: NDArray) -> None:
    if x.ndim != 2 or 0 in x.shape:
        raise ValueError(f"x must be a table with at least one row and one column, not of shape {x.shape}")
    if y.shape != (len(x),) or exposure.shape != y.shape:
        raise ValueError(f"x has {len(x)} rows, but y has shape {y.shape} and exposure {exposure.shape}")
    if not np.isfinite(y).all():
        raise ValueError(f"y is missing or infinite in {np.sum(~np.isfinite(y))} rows")
    if not (usable := np.isfinite(exposure) & (exposure > 0)).all():
        raise ValueError(f"exposure must be positive and finite, and is not in {np.sum(~usable)} rows")
    if max(np.abs(y).max(), exposure.max()) > HUGE:
        raise ValueError(f"y or exposure exceeds {HUGE:g}, so that squares would overflow: rescale it")


def _rank(column: NDArray, index: int, levels: int) -> tuple[NDArray, NDArray]:
    """The column's distinct values, then NaN, and each row's place among them."""
    values, ranks = np.unique(column, return_inverse=True)
    present = values[~np.isnan(values)]
    if np.isinf(present).any():
        raise ValueError(f"column {index} of x holds an infinite value")
    if levels:
        if not np.isin(present, np.arange(levels)).all():
            raise ValueError(f"column {index} of x has {levels} levels, so its codes are 0 to {levels - 1}")
        ranks, present = np.append(present, levels)[ranks], np.arange(levels)
    return np.append(present, np.nan), ranks.astype(np.uint32)


def _merge(ranks: tuple[NDArray, ...], sizes: NDArray) -> tuple[NDArray, NDArray]:
    """Each row's cell, and a row of each cell."""
    rows = len(ranks[0])
    key, span = np.zeros(rows, np.int64), 1
    for column, size in zip(ranks, sizes.tolist(), strict=True):
        if span * size >= 2**63:
            distinct, key = np.unique(key, return_inverse=True)
            span = len(distinct)
        key, span = key * size + column, span * size
    _, first, cell = np.unique(key, return_index=True, return_inverse=True)
    return cell, first
