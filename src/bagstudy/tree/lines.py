"""Keep each node's cells together in every line of the workspace, and in the line's order."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree.forest import has_bit
from bagstudy.tree.table import BINNED, Table
from bagstudy.tree.workspace import RIGHT, Workspace, cells_of


@inline
def fill(table: Table, work: Workspace) -> np.int64:
    """Copy the table's lines without the cells that the resample lacks. Returns how many are left."""
    held = np.uint64(0)
    for cell in range(len(work.marks)):
        work.marks[cell] = work.cells.counts[cell] > 0
    for line in range(len(table.order)):
        kept, held = work.order[line], np.uint64(0)
        for cell in table.order[line]:
            kept[held] = cell
            held += work.marks[cell]
    return np.int64(held)


@inline
def mark(table: Table, work: Workspace, index: int) -> None:
    """Mark the cells that the node's split sends right."""
    node, subset = work.nodes[index], work.subsets[index]
    feature, threshold, missing_right = node["feature"], node["threshold"], node["missing"] == RIGHT
    place, is_category = table.place[feature], table.levels[feature] > 0
    if table.kind[feature] != BINNED:
        cells, cut, present = cells_of(work, node, place), node["cut"], node["present"]
        for i in range(len(cells)):
            work.marks[cells[i]] = i >= cut if i < present else missing_right
        return
    values = table.bin_values[table.offsets[place] :]
    for cell in cells_of(work, node, -1):
        value = values[table.codes[cell, place]]
        if value == np.inf:
            work.marks[cell] = missing_right
        else:
            work.marks[cell] = has_bit(subset, int(value)) if is_category else value > threshold


@inline
def part(work: Workspace, cells: NDArray) -> np.int64:
    """Move the marked cells to the end, in order and without a branch. Returns how many stay left."""
    left = right = np.uint64(0)
    for cell in cells:
        side = np.uint64(work.marks[cell])
        cells[left] = work.spare[right] = cell
        right += side
        left += np.uint64(1) - side
    for at in range(right):
        cells[left + at] = work.spare[at]
    return np.int64(left)
