"""Partition the sorted indices between a node's children.

A sorted index lists the cells by one feature's value. A node's cells lie at the same positions in all of
them. A split partitions these positions stably, so each child's cells stay sorted.
"""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree.forest import has_bit
from bagstudy.tree.table import BINNED, Table
from bagstudy.tree.workspace import RIGHT, Workspace, cells_of


@inline
def fill(table: Table, work: Workspace) -> np.int64:
    """Copy the table's sorted indices without the cells that the resample lacks. Returns their length."""
    size = np.uint64(0)
    for cell in range(len(work.marks)):
        work.marks[cell] = work.cells.counts[cell] > 0
    for sorted_index in range(len(table.order)):
        kept, size = work.order[sorted_index], np.uint64(0)
        for cell in table.order[sorted_index]:
            kept[size] = cell
            size += work.marks[cell]
    return np.int64(size)


@inline
def mark_right(table: Table, work: Workspace, index: int) -> None:
    """Mark the cells that the node's split sends right."""
    node, subset = work.nodes[index], work.subsets[index]
    feature, threshold, missing_right = node["feature"], node["threshold"], node["missing"] == RIGHT
    slot, is_category = table.slot[feature], table.levels[feature] > 0
    if table.kind[feature] != BINNED:
        cells, cut, present = cells_of(work, node, slot), node["cut"], node["present"]
        for i in range(len(cells)):
            work.marks[cells[i]] = i >= cut if i < present else missing_right
        return
    values = table.bin_values[table.offsets[slot] :]
    for cell in cells_of(work, node, -1):
        value = values[table.codes[cell, slot]]
        if value == np.inf:
            work.marks[cell] = missing_right
        else:
            work.marks[cell] = has_bit(subset, int(value)) if is_category else value > threshold


@inline
def move_marked(work: Workspace, cells: NDArray) -> np.int64:
    """Move the marked cells to the end, stably and without a branch. Returns how many are unmarked."""
    left = right = np.uint64(0)
    for cell in cells:
        side = np.uint64(work.marks[cell])
        cells[left] = work.spare[right] = cell
        right += side
        left += np.uint64(1) - side
    for at in range(right):
        cells[left + at] = work.spare[at]
    return np.int64(left)
