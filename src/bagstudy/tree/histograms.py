"""A node's histogram: its weight, total and count in each bin of each binned feature.

A large child's histogram is its parent's minus its sibling's, which saves a pass over its cells.
"""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.tree.intrinsics import AHEAD, add_four, prefetch, trailing_zeros
from bagstudy.tree.table import Table
from bagstudy.tree.workspace import Bins, Workspace, cells_of

WEIGHT, TOTAL, COUNT = range(3)


@inline
def is_large(table: Table, node: np.void) -> bool:
    """Is a pass over all bins cheaper than one over the node's cells?"""
    return np.int64(node["stop"] - node["start"]) * table.codes.shape[1] > len(table.bin_values)


@inline
def _addend(work: Workspace, cell: int) -> tuple[float, float, float, float]:
    sums = work.cells.sums[cell]
    return sums["weight"], sums["total"], float(work.cells.counts[cell]), 0.0


@step
def build(table: Table, work: Workspace, node: np.void) -> None:
    """Give the node a free histogram, and add its cells."""
    free, offsets = work.bins.free, table.offsets
    node["histogram"] = free[free[0]]
    free[0] -= 1
    histogram = work.bins.histograms[node["histogram"]]
    cells = cells_of(work, node, -1)
    for i in range(len(cells)):
        later = cells[np.uint64(min(i + AHEAD // 4, len(cells) - 1))]
        prefetch(work.cells.sums, later)
        prefetch(work.cells.counts, later)
        prefetch(table.codes, later * table.codes.shape[1])
        addend, codes = _addend(work, cells[i]), table.codes[cells[i]]
        for slot in range(len(codes)):
            add_four(histogram, offsets[slot] + codes[slot], addend)


@step
def inherit(bins: Bins, parent: np.void, sibling: np.void, node: np.void) -> None:
    """Give the node its parent's histogram, and subtract its sibling's from it."""
    node["histogram"], parent["histogram"] = parent["histogram"], -1
    own, other = bins.histograms[node["histogram"]], bins.histograms[sibling["histogram"]]
    for at in range(len(own)):
        add_four(own, at, (-other[at, WEIGHT], -other[at, TOTAL], -other[at, COUNT], 0.0))


@step
def release(table: Table, work: Workspace, node: np.void) -> None:
    """Clear and free the node's histogram."""
    free, histogram = work.bins.free, work.bins.histograms[node["histogram"]].flat
    if is_large(table, node):
        for at in range(len(histogram)):
            histogram[at] = 0.0
    else:
        for cell in cells_of(work, node, -1):
            for slot in range(table.codes.shape[1]):
                at = 4 * (table.offsets[slot] + table.codes[cell, slot])
                histogram[at + WEIGHT] = histogram[at + TOTAL] = histogram[at + COUNT] = 0.0
    free[0] += 1
    free[free[0]], node["histogram"] = node["histogram"], -1


@step
def list_bins(table: Table, work: Workspace, node: np.void, slot: int) -> int:
    """List the bins of a feature that hold cells of the node, by ascending value. Returns their number.

    A node without a histogram borrows a free one, and fills and clears this feature's part alone.
    """
    bins, cells, is_borrowed = work.bins, cells_of(work, node, -1), node["histogram"] < 0
    histogram = bins.histograms[max(node["histogram"], 0)]
    for cell in cells[: len(cells) * is_borrowed]:
        add_four(histogram, table.offsets[slot] + table.codes[cell, slot], _addend(work, cell))
    first, size = table.offsets[slot], 0
    if 2 * len(cells) > table.offsets[slot + 1] - first:
        for at in range(first, table.offsets[slot + 1]):
            bins.listed[size] = at
            size += histogram[at, COUNT] > 0
    else:
        size = _list_by_cells(table, bins, cells, slot)
    for entry in range(size):
        at, sums = bins.listed[entry], bins.items.sums[entry]
        sums["weight"], sums["total"] = histogram[at, WEIGHT], histogram[at, TOTAL]
        bins.items.counts[entry] = histogram[at, COUNT]
        bins.keys[entry], bins.order[entry] = table.bin_values[at], entry
        if is_borrowed:
            histogram[at, WEIGHT] = histogram[at, TOTAL] = histogram[at, COUNT] = 0.0
    return size


@inline
def _list_by_cells(table: Table, bins: Bins, cells: NDArray, slot: int) -> int:
    """List the bins by marking each cell's in a bit set, which is quicker for a node with few cells."""
    for cell in cells:
        code = table.codes[cell, slot]
        bins.seen[code >> 6] |= 1 << (code & 63)
    first, size = table.offsets[slot], 0
    for word in range((table.offsets[slot + 1] - first + 63) >> 6):
        bits, bins.seen[word] = bins.seen[word], 0
        while bits:
            bins.listed[size] = first + 64 * word + trailing_zeros(bits)
            bits &= bits - 1
            size += 1
    return size
