"""Resamples, as the number of times that each row is drawn."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import kernel, step
from bagstudy.tree import streams
from bagstudy.tree.settings import require_whole

NONE = np.empty(0, np.int64)


class Urn(NamedTuple):
    """A plan as compiled code reads it. A unit is what gets drawn: a row, or a group of rows."""

    size: int
    replace: bool
    units: int
    copies: NDArray[np.int64]  # per row, or empty
    groups: NDArray[np.int64]  # per row, or empty


class Resampling:
    """Draw `size` rows, or `size` whole groups, with or without replacement.

    Row i stands for `copies[i]` identical rows, and belongs to group `groups[i]`. With neither,
    `rows` says how many rows there are; `fit` takes that from its table.
    """

    def __init__(
        self,
        size: int,
        replace: bool,
        copies: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        rows: int | None = None,
    ) -> None:
        require_whole("a resample's size", size, 1)
        self.size, self.replace = int(size), bool(replace)
        self.copies = None if copies is None else whole_numbers("copies", copies)
        self.groups = None if groups is None else whole_numbers("groups", groups)
        lengths = [len(given) for given in (self.copies, self.groups) if given is not None]
        self.rows = lengths[0] if lengths else rows
        if any(length != self.rows for length in lengths):
            raise ValueError(f"copies and groups must be equally long, not {lengths[0]} and {lengths[1]}")

    def urn(self, rows: int | None = None) -> Urn:
        """Check the plan against a table of so many rows."""
        rows = self.rows if rows is None else rows
        if rows is None:
            raise ValueError("the number of rows is unknown: give Resampling its rows, copies or groups")
        if self.rows not in (None, rows):
            raise ValueError(f"the resampling is for {self.rows} rows, but the table has {rows}")
        copies = NONE if self.copies is None else self.copies
        groups = NONE if self.groups is None else self.groups
        units = int(groups.max()) + 1 if len(groups) else int(copies.sum()) if len(copies) else rows
        if units == 0 or (self.size > units and not self.replace):
            kind = "groups" if len(groups) else "rows"
            way = "with" if self.replace else "without"
            raise ValueError(f"cannot draw {self.size} of {units} {kind} {way} replacement")
        return Urn(self.size, self.replace, units, copies, groups)


def whole_numbers(name: str, values: ArrayLike) -> NDArray[np.int64]:
    given = np.asarray(values)
    whole = given.astype(np.int64)
    if whole.ndim != 1 or (whole != given).any() or (whole < 0).any():
        raise ValueError(f"{name} must be a list of whole numbers of at least 0")
    return whole


def draw(plan: Resampling, seed: int | np.uint64, rows: int | None = None) -> NDArray[np.int64]:
    """How often each row is in the resample of this seed."""
    urn = plan.urn(rows)
    counts = np.empty(rows or plan.rows or 0, np.int64)
    draw_counts(urn, np.uint64(seed), np.empty(1, np.uint64), counts, group_buffer(urn))
    return counts


def group_buffer(urn: Urn) -> NDArray[np.int64]:
    return np.empty(urn.units if len(urn.groups) else 0, np.int64)


@kernel
def draw_counts(urn: Urn, seed: np.uint64, stream: NDArray, counts: NDArray, group_counts: NDArray) -> None:
    streams.start(stream, seed, streams.ROWS)
    if len(urn.groups):
        _draw_units(urn, stream, group_counts)
        for row in range(len(counts)):
            counts[row] = group_counts[urn.groups[row]] * (urn.copies[row] if len(urn.copies) else 1)
    elif len(urn.copies):
        _draw_copies(urn, stream, counts)
    else:
        _draw_units(urn, stream, counts)


@step
def _draw_units(urn: Urn, stream: NDArray, counts: NDArray) -> None:
    for unit in range(urn.units):
        counts[unit] = 0
    if urn.replace:
        for _ in range(urn.size):
            counts[streams.below(stream, urn.units)] += 1
    else:  # Floyd's algorithm
        for last in range(urn.units - urn.size, urn.units):
            unit = streams.below(stream, last + 1)
            counts[last] = counts[unit]
            counts[unit] = 1


@step
def _draw_copies(urn: Urn, stream: NDArray, counts: NDArray) -> None:
    size, others = urn.size, urn.units
    for row in range(len(counts)):
        others -= urn.copies[row]
        counts[row] = streams.share(stream, size, urn.copies[row], others, urn.replace)
        size -= counts[row]
