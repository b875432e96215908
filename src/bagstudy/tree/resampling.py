"""Resamples, as the number of times that each row is drawn."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import kernel, step
from bagstudy.tree import splitmix
from bagstudy.tree.copies import NO_CDFS, CountCdfs, draw_copies, tabulate
from bagstudy.tree_settings import require_whole, whole_numbers

NONE = np.empty(0, np.int64)
MAX_COUNT = 2**31 - 1  # counts have 32 bits
RANDOM_BATCH = 256  # random numbers are made in batches, so that vector instructions can make them


class Sampler(NamedTuple):
    """A `Resampling` as compiled code reads it. It draws units: rows, copies of rows, or groups of rows."""

    size: int
    replace: bool
    complement: bool  # the `size` units are the ones left out, which is quicker if they are fewer
    copies: NDArray[np.int64]  # per row, or empty
    groups: NDArray[np.int64]  # per row, or empty
    cdfs: CountCdfs


class DrawBuffers(NamedTuple):
    """The arrays that a draw fills: a count per row, a count per group, and a batch of random units."""

    rows: NDArray[np.int32]
    groups: NDArray[np.int32]
    picks: NDArray[np.uint32]


class Resampling:
    """Draw `size` rows, or `size` whole groups, with or without replacement.

    Row i stands for `copies[i]` identical rows, and belongs to group `groups[i]`. With neither,
    `rows` says how many rows there are; `fit` takes that from its table. Under `cp="cv"`, rows with one
    code in `together` share a fold. By default those are the groups.
    """

    def __init__(
        self,
        size: int,
        replace: bool,
        copies: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        rows: int | None = None,
        together: ArrayLike | None = None,
    ) -> None:
        require_whole("a resample's size", size, 1)
        self.size, self.replace = int(size), bool(replace)
        self.copies = NONE if copies is None else whole_numbers("copies", copies)
        self.groups = NONE if groups is None else whole_numbers("groups", groups)
        self.together = self.groups if together is None else whole_numbers("together", together)
        if copies is not None and groups is not None and len(self.copies) != len(self.groups):
            raise ValueError(
                f"copies and groups must be equally long, not {len(self.copies)} and {len(self.groups)}"
            )
        self.rows = len(self.copies) or len(self.groups) or rows
        self.group_count = int(self.groups.max(initial=-1)) + 1
        if self.size * (int(self.copies.max(initial=1)) if self.group_count else 1) > MAX_COUNT:
            raise ValueError(f"a resample can draw a row at most {MAX_COUNT:,} times")
        self._samplers: dict[int, Sampler] = {}

    def sampler(self, rows: int) -> Sampler:
        """The sampler for a table with this number of rows."""
        if rows not in self._samplers:
            self._samplers[rows] = self._make_sampler(rows)
        return self._samplers[rows]

    def buffers(self, rows: int) -> DrawBuffers:
        return DrawBuffers(
            np.empty(rows, np.int32), np.empty(self.group_count, np.int32), np.empty(RANDOM_BATCH, np.uint32)
        )

    def _make_sampler(self, rows: int) -> Sampler:
        if self.rows not in (None, rows):
            raise ValueError(f"the resampling is for {self.rows} rows, but the table has {rows}")
        if len(self.together) not in (0, rows):
            raise ValueError(f"together has {len(self.together)} entries, but the table has {rows} rows")
        units = self.group_count or (int(self.copies.sum()) if len(self.copies) else rows)
        if units == 0 or (self.size > units and not self.replace):
            kind, preposition = (
                "groups" if self.group_count else "rows",
                "with" if self.replace else "without",
            )
            raise ValueError(f"cannot draw {self.size} of {units} {kind} {preposition} replacement")
        complement = not self.replace and 2 * self.size > units
        size = units - self.size if complement else self.size
        cdfs = (
            tabulate(self.copies, size, self.replace)
            if len(self.copies) and not self.group_count
            else NO_CDFS
        )
        return Sampler(size, self.replace, complement, self.copies, self.groups, cdfs)


def draw(plan: Resampling, seed: int | np.uint64) -> NDArray[np.int32]:
    """How often each row is in the resample of this seed."""
    if plan.rows is None:
        raise ValueError("the number of rows is unknown: give Resampling its rows, copies or groups")
    buffers = plan.buffers(plan.rows)
    draw_counts(plan.sampler(plan.rows), np.uint64(seed), buffers)
    return buffers.rows


@kernel
def draw_counts(sampler: Sampler, seed: np.uint64, buffers: DrawBuffers) -> None:
    """Fill `buffers.rows` with the resample of this seed."""
    stream, counts = splitmix.streams_of(seed)[0], buffers.rows
    if len(sampler.cdfs.ends):
        draw_copies(sampler.cdfs, sampler.size, sampler.replace, stream, counts)
        for row in range(len(counts) if sampler.complement else 0):
            counts[row] = sampler.copies[row] - counts[row]
        return
    _draw_units(sampler, stream, buffers.groups if len(sampler.groups) else counts, buffers.picks)
    for row in range(len(sampler.groups)):
        counts[row] = buffers.groups[sampler.groups[row]] * (
            sampler.copies[row] if len(sampler.copies) else 1
        )


@step
def _draw_units(sampler: Sampler, stream: np.uint64, counts: NDArray, picks: NDArray) -> None:
    """Without replacement this is Floyd's algorithm: each pick has one more unit to choose from."""
    for unit in range(len(counts)):
        counts[unit] = sampler.complement
    for done in range(0, sampler.size, len(picks)):
        batch = picks[: sampler.size - done]
        newest = len(counts) - sampler.size + done
        for i in range(len(batch)):
            batch[i] = splitmix.below(stream, done + i, len(counts) if sampler.replace else newest + i + 1)
        if sampler.replace:
            for pick in batch:
                counts[pick] += 1
        else:
            for i in range(len(batch)):
                counts[np.uint64(newest + i)] = counts[batch[i]]  # if it was taken, take the newest unit
                counts[batch[i]] = not sampler.complement
