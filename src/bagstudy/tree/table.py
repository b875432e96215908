"""A training table, merged and sorted once for all the trees that will be grown on it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.tree import distinct
from bagstudy.tree.distinct import Ranked
from bagstudy.tree.settings import whole_numbers

HUGE = 1e60
MOST_LEVELS = 2**16 - 1  # with one more for missing values, a bin's code has 16 bits
CELLS_PER_BIN = 16  # a numeric feature is binned when its values are shared by so many cells on average


class Table(NamedTuple):
    """Rows with identical features form one cell. A missing value is stored as +∞, so that it sorts last.

    Categories and features with few distinct values are *binned*, with one bin per value.
    The others are *sorted*, and each has a line of `order`.
    """

    y: NDArray[np.float64]  # per row
    exposure: NDArray[np.float64]  # per row
    cell: NDArray[np.uint32]  # per row
    lowest: float  # of y
    highest: float  # of y
    levels: NDArray[np.int64]  # per feature: 0 if numeric
    binned: NDArray[np.bool_]  # per feature
    plain: NDArray[np.bool_]  # per feature: sorted, and never missing
    place: NDArray[np.int64]  # per feature: its place among those of its kind
    values: NDArray[np.float64]  # [sorted feature, cell]
    order: NDArray[np.uint32]  # [line, position]: cells by ascending value; one more line if any is binned
    codes: NDArray[np.uint16]  # [cell, binned feature]: the cell's bin is offsets[feature] + code
    offsets: NDArray[np.int64]
    bin_values: NDArray[np.float64]

    def cell_features(self) -> NDArray[np.float64]:
        """The row of x that each cell stands for."""
        x = np.empty((len(self.codes), len(self.levels)), order="F")
        x[:, self.binned] = self.bin_values[self.offsets[:-1] + self.codes]
        x[:, ~self.binned] = self.values.T
        x[x == np.inf] = np.nan
        return x


def prepare(
    x: ArrayLike, y: ArrayLike, exposure: ArrayLike | None = None, levels: ArrayLike | None = None
) -> Table:
    """Merge and sort the rows. `y` is the response over exposure, and NaN in `x` is missing.

    `levels` holds 0 for a numeric column, and k for one of categories coded 0 to k - 1.
    """
    x, y = np.asarray(x, np.float64), np.array(y, np.float64)
    exposure = np.ones(y.shape) if exposure is None else np.array(exposure, np.float64)
    _check_rows(x, y, exposure)
    levels = np.zeros(x.shape[1], np.int64) if levels is None else whole_numbers("levels", levels)
    if len(levels) != x.shape[1]:
        raise ValueError(f"levels has {len(levels)} entries, but x has {x.shape[1]} columns")
    columns = [_rank(x[:, j], j, k) for j, k in enumerate(levels.tolist())]
    cell, first = distinct.merge(columns)
    sizes = np.array([len(column.values) for column in columns])
    binned = (levels > 0) | (sizes <= min(distinct.FEW, len(first) // CELLS_PER_BIN))
    table = Table(
        y=y,
        exposure=exposure,
        cell=cell,
        lowest=float(y.min()),
        highest=float(y.max()),
        levels=levels,
        binned=binned,
        plain=~binned & [column.values[-1] < np.inf for column in columns],
        place=np.where(binned, binned.cumsum(), (~binned).cumsum()) - 1,
        values=np.empty((len(sizes[~binned]), len(first))),
        order=np.empty((len(sizes[~binned]) + int(binned.any()), len(first)), np.uint32),
        codes=np.empty((len(first), binned.sum()), np.uint16),
        offsets=np.append(0, sizes[binned].cumsum()),
        bin_values=np.empty(sizes[binned].sum()),
    )
    table.order[-1] = np.arange(len(first))
    while columns:  # each column is let go once it is entered
        _enter(table, len(columns) - 1, columns.pop(), first)
    return table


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


def _rank(column: NDArray, index: int, levels: int) -> Ranked:
    column = column + 0.0  # a contiguous copy, in which -0 has become 0
    if not (finite := np.isfinite(column)).all():
        if np.isinf(column).any():
            raise ValueError(f"column {index} of x holds an infinite value")
        column[~finite] = np.inf
    if levels > MOST_LEVELS:
        raise ValueError(f"column {index} of x has {levels:,} levels, but the most is {MOST_LEVELS:,}")
    ranked = distinct.rank(column)
    if levels:
        codes = ranked.values[ranked.values < np.inf]
        if (codes != codes.round().clip(0, levels - 1)).any():
            raise ValueError(f"column {index} of x has {levels} levels, so its codes are 0 to {levels - 1}")
    return ranked


def _enter(table: Table, feature: int, column: Ranked, first: NDArray) -> None:
    place = table.place[feature]
    ranks = column.ranks.take(first) if len(first) < len(column.ranks) else column.ranks
    if table.binned[feature]:
        table.codes[:, place] = ranks
        table.bin_values[table.offsets[place] : table.offsets[place + 1]] = column.values
    else:
        table.values[place] = column.values.take(ranks)
        distinct.stable_order(ranks, len(column.values), table.order[place])
