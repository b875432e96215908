"""Resamples, as the number of times that each row is drawn."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import kernel, step
from bagstudy.tree import streams
from bagstudy.tree.copies import NO_LAWS, Laws, draw_copies, tabulate
from bagstudy.tree_settings import require_whole, whole_numbers

NONE = np.empty(0, np.int64)
MOST = 2**31 - 1  # counts have 32 bits
PICKS = 256  # random numbers are made so many at a time, which lets the processor make several at once


class Urn(NamedTuple):
    """A plan as compiled code reads it. A unit is what gets drawn: a row, a copy, or a group of rows."""

    size: int
    replace: bool
    inverted: bool  # the `size` units are the ones left out, which is quicker if they are fewer
    copies: NDArray[np.int64]  # per row, or empty
    groups: NDArray[np.int64]  # per row, or empty
    laws: Laws


class Tally(NamedTuple):
    """Where a draw is counted."""

    rows: NDArray[np.int32]
    groups: NDArray[np.int32]
    picks: NDArray[np.uint32]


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
        self.copies = NONE if copies is None else whole_numbers("copies", copies)
        self.groups = NONE if groups is None else whole_numbers("groups", groups)
        if copies is not None and groups is not None and len(self.copies) != len(self.groups):
            raise ValueError(
                f"copies and groups must be equally long, not {len(self.copies)} and {len(self.groups)}"
            )
        self.rows = len(self.copies) or len(self.groups) or rows
        self.group_count = int(self.groups.max(initial=-1)) + 1
        if self.size * (int(self.copies.max(initial=1)) if self.group_count else 1) > MOST:
            raise ValueError(f"a resample can draw a row at most {MOST:,} times")
        self._urns: dict[int, Urn] = {}

    def urn(self, rows: int) -> Urn:
        """The plan for a table of so many rows."""
        if rows not in self._urns:
            self._urns[rows] = self._fill_urn(rows)
        return self._urns[rows]

    def tally(self, rows: int) -> Tally:
        return Tally(
            np.empty(rows, np.int32), np.empty(self.group_count, np.int32), np.empty(PICKS, np.uint32)
        )

    def _fill_urn(self, rows: int) -> Urn:
        if self.rows not in (None, rows):
            raise ValueError(f"the resampling is for {self.rows} rows, but the table has {rows}")
        units = self.group_count or (int(self.copies.sum()) if len(self.copies) else rows)
        if units == 0 or (self.size > units and not self.replace):
            kind, way = "groups" if self.group_count else "rows", "with" if self.replace else "without"
            raise ValueError(f"cannot draw {self.size} of {units} {kind} {way} replacement")
        inverted = not self.replace and 2 * self.size > units
        size = units - self.size if inverted else self.size
        laws = (
            tabulate(self.copies, size, self.replace)
            if len(self.copies) and not self.group_count
            else NO_LAWS
        )
        return Urn(size, self.replace, inverted, self.copies, self.groups, laws)


def draw(plan: Resampling, seed: int | np.uint64) -> NDArray[np.int32]:
    """How often each row is in the resample of this seed."""
    if plan.rows is None:
        raise ValueError("the number of rows is unknown: give Resampling its rows, copies or groups")
    tally = plan.tally(plan.rows)
    draw_counts(plan.urn(plan.rows), np.uint64(seed), tally)
    return tally.rows


@kernel
def draw_counts(urn: Urn, seed: np.uint64, tally: Tally) -> None:
    stream, counts = streams.of_seed(seed)[0], tally.rows
    if len(urn.laws.ends):
        draw_copies(urn.laws, urn.size, urn.replace, stream, counts)
        for row in range(len(counts) if urn.inverted else 0):
            counts[row] = urn.copies[row] - counts[row]
        return
    _draw_units(urn, stream, tally.groups if len(urn.groups) else counts, tally.picks)
    for row in range(len(urn.groups)):
        counts[row] = tally.groups[urn.groups[row]] * (urn.copies[row] if len(urn.copies) else 1)


@step
def _draw_units(urn: Urn, stream: np.uint64, counts: NDArray, picks: NDArray) -> None:
    """Without replacement this is Floyd's algorithm: each pick has one more unit to choose from."""
    for unit in range(len(counts)):
        counts[unit] = urn.inverted
    for done in range(0, urn.size, len(picks)):
        batch = picks[: urn.size - done]
        newest = len(counts) - urn.size + done
        for i in range(len(batch)):
            batch[i] = streams.below(stream, done + i, len(counts) if urn.replace else newest + i + 1)
        if urn.replace:
            for pick in batch:
                counts[pick] += 1
        else:
            for i in range(len(batch)):
                counts[np.uint64(newest + i)] = counts[batch[i]]  # a unit picked twice passes its turn on
                counts[batch[i]] = not urn.inverted
