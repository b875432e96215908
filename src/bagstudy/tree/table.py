"""A training table, merged and sorted once for all the trees that will be grown on it."""

import math
from collections.abc import Collection
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import inline
from bagstudy.threads import each
from bagstudy.tree import distinct
from bagstudy.tree.matrix import Matrix, matrix, read_only
from bagstudy.tree_settings import whole_numbers

MAX_MAGNITUDE = 1e60
MAX_LEVELS = 2**16 - 1  # with one more for missing values, a bin's code has 16 bits
MAX_BINS = 4096  # a numeric feature is binned if it has at most this many values,
CELLS_PER_BIN = 8  # and each is shared by this many cells on average
SORTED, SORTED_WITH_MISSING, BINNED = range(3)


class Table(NamedTuple):
    """Rows with identical features form one cell.

    Categories and features with few distinct values are *binned*, with one bin per value.
    The others are *sorted*, and each has a sorted index in `order`. Missing values come last in both.
    """

    x: Matrix
    y: NDArray[np.float64]  # per row
    exposure: NDArray[np.float64]  # per row, or empty if it is 1
    cell: NDArray[np.uint32]  # per row
    first: NDArray[np.uint32]  # per cell: its first row
    lowest: float  # of y
    highest: float  # of y
    levels: NDArray[np.int64]  # per feature: 0 if numeric
    kind: NDArray[np.int64]  # per feature
    slot: NDArray[np.int64]  # per feature: its column of `codes` if binned, and otherwise its row of `order`
    order: NDArray[np.uint32]  # [slot, position]: cells by ascending value; binned features share a last row
    codes: NDArray[np.uint16]  # [cell, slot]: the cell's bin is offsets[slot] + code
    offsets: NDArray[np.int64]
    bin_values: NDArray[np.float64]  # +∞ for missing

    def cell_features(self) -> NDArray[np.float64]:
        """The row of x that each cell stands for."""
        return self.x.array()[self.first]

    def has_missing(self) -> list[bool]:
        """Per feature, whether any of its values is missing."""
        missing = self.kind == SORTED_WITH_MISSING
        missing[self.kind == BINNED] = self.bin_values[self.offsets[1:] - 1] == np.inf
        return missing.tolist()


class Binned(NamedTuple):
    values: NDArray[np.float64]
    codes: NDArray[np.uint16]


def prepare(
    x: ArrayLike,
    y: ArrayLike,
    exposure: ArrayLike | None = None,
    levels: ArrayLike | None = None,
    threads: int = 1,
) -> Table:
    """Merge and sort the rows. `y` is the response over exposure, and NaN in `x` is missing.

    `levels` holds 0 for a numeric column, and k for one of categories coded 0 to k - 1.
    The table reads the given arrays, which must not change while it is in use.
    """
    features, y = matrix(x), read_only(np.asarray(y, np.float64))
    levels = np.zeros(features.columns, np.int64) if levels is None else whole_numbers("levels", levels)
    _check_features(features, levels)
    weights = read_only(np.asarray(() if exposure is None else exposure, np.float64))
    if exposure is not None and _range_of("exposure", weights, features.rows)[0] <= 0:
        raise ValueError(f"exposure must be positive, and is not in {np.sum(weights <= 0)} rows")
    return _arrange(features, y, weights, levels, threads)


def _arrange(x: Matrix, y: NDArray, weights: NDArray, levels: NDArray, threads: int) -> Table:
    lowest, highest = _range_of("y", y, x.rows)
    cell, first = distinct.number(x, np.arange(x.rows, dtype=np.uint32), range(x.columns), x.rows)
    if len(first) == x.rows:
        cell = first  # the same numbers, kept once
    tried = each(lambda j: _bin(x, first, j, int(levels[j])), range(x.columns), len(first), threads)
    bins = {j: found for j, found in enumerate(tried) if found}
    codes, offsets, values = _join_bins(bins.values(), len(first))
    kind, slot, order = _sort_others(x, first, list(bins), threads)
    return Table(
        x, y, weights, cell, first, lowest, highest, levels, kind, slot, order, codes, offsets, values
    )


def _check_features(x: Matrix, levels: NDArray) -> None:
    if not x.rows:
        raise ValueError("x has no rows")
    if len(levels) != x.columns:
        raise ValueError(f"levels has {len(levels)} entries, but x has {x.columns} columns")
    if levels.max() > MAX_LEVELS:
        raise ValueError(f"column {levels.argmax()} of x has {levels.max():,} levels, over {MAX_LEVELS:,}")
    if np.fmin.reduce(x.flat) == -np.inf or np.fmax.reduce(x.flat) == np.inf:
        raise ValueError(f"column {np.isinf(x.array()).any(axis=0).argmax()} of x holds an infinite value")


def _range_of(name: str, values: NDArray, rows: int) -> tuple[float, float]:
    if values.shape != (rows,):
        raise ValueError(f"x has {rows} rows, but {name} has shape {values.shape}")
    lowest, highest = float(values.min()), float(values.max())
    size = max(-lowest, highest)
    if not math.isfinite(size):
        raise ValueError(f"{name} is missing or infinite in {np.sum(~np.isfinite(values))} rows")
    if size and not 1 / MAX_MAGNITUDE <= size <= MAX_MAGNITUDE:
        raise ValueError(f"{name} is of the order of {size:.0e}, too far from 1 to be squared: rescale it")
    return lowest, highest


def _bin(x: Matrix, first: NDArray, column: int, levels: int) -> Binned | None:
    """A feature's bins, or None if it is numeric and would need too many."""
    limit = levels + 1 if levels else min(MAX_BINS, len(first) // CELLS_PER_BIN)
    numbers, rows = distinct.number(x, first, range(column, column + 1), limit)
    if not len(rows) and not levels:
        return None
    values = np.fmin(x.array()[rows, column], np.inf)
    if levels and not (len(rows) and _are_codes(values[values < np.inf], levels)):
        raise ValueError(f"column {column} of x has {levels} levels, so its codes are 0 to {levels - 1}")
    order = np.argsort(values)
    return Binned(values[order], np.argsort(order).astype(np.uint16).take(numbers))


def _are_codes(values: NDArray, levels: int) -> bool:
    return np.array_equal(values, values.round().clip(0, levels - 1))


def _join_bins(features: Collection[Binned], cells: int) -> tuple[NDArray, NDArray, NDArray]:
    """The table's `codes`, `offsets` and `bin_values`."""
    codes = np.empty((cells, len(features)), np.uint16)
    for slot, feature in enumerate(features):
        codes[:, slot] = feature.codes
    offsets = np.array([0, *accumulate(len(feature.values) for feature in features)])
    return codes, offsets, np.concatenate([[], *(feature.values for feature in features)])


def _sort_others(
    x: Matrix, first: NDArray, binned: list[int], threads: int
) -> tuple[NDArray, NDArray, NDArray]:
    """The table's `kind`, `slot` and `order`."""
    kind, slot = np.full(x.columns, SORTED), np.empty(x.columns, np.int64)
    order = np.empty((x.columns - len(binned) + bool(binned), len(first)), np.uint32)
    if binned:
        kind[binned], slot[binned], order[-1] = BINNED, np.arange(len(binned)), np.arange(len(first))
    others = np.flatnonzero(kind == SORTED).tolist()
    each(
        lambda row: distinct.sort(x, first, others[row], order[row]),
        range(len(others)),
        len(first),
        threads,
    )
    for row, feature in enumerate(others):
        slot[feature] = row
        if math.isnan(x.array()[first[order[row, -1]], feature]):
            kind[feature] = SORTED_WITH_MISSING
    return kind, slot, order


@inline
def exposure_of(table: Table, row: int) -> float:
    return table.exposure[row] if len(table.exposure) else 1.0
