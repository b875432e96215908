"""Partition the sorted indices between a node's children.

A sorted index lists the cells by one feature's value. A node's cells lie at the same positions in all of
them. A split partitions these positions stably, so each child's cells stay sorted.
Where nodes sort on demand (`ranks.py`), only the last index is kept up, as the list of their cells.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree.forest import has_bit
from bagstudy.tree.table import BINNED, Table
from bagstudy.tree.workspace import RIGHT, Parameters, Workspace, cells_of


@inline
def fill(table: Table, params: Parameters, work: Workspace) -> np.int64:
    """Copy the table's sorted indices without the cells that the resample lacks. Returns their length."""
    size = np.uint64(0)
    for cell in range(len(work.marks)):
        work.marks[cell] = work.cells.counts[cell] > 0
    for sorted_index in range(params.on_demand * (len(table.order) - 1), len(table.order)):
        kept, size = work.order[sorted_index], np.uint64(0)
        for cell in table.order[sorted_index]:
            kept[size] = cell
            size += work.marks[cell]
    return np.int64(size)


@inline
def mark_right(table: Table, work: Workspace, index: int) -> None:
    """Mark the cells that the node's split sends right."""
    node, subset = work.nodes[index], work.subsets[index]
    feature, rule = node["feature"], rule_of(table, node)
    slot = table.slot[feature]
    if table.kind[feature] != BINNED:
        cells, cut, present = cells_of(work, node, slot), node["cut"], node["present"]
        for i in range(len(cells)):
            work.marks[cells[i]] = i >= cut if i < present else rule.missing_right
        return
    values = table.bin_values[table.offsets[slot] :]
    for cell in cells_of(work, node, -1):
        work.marks[cell] = goes_right(rule, subset, values[table.codes[cell, slot]])


class Rule(NamedTuple):
    """A node's split, as values that a loop can keep in registers."""

    is_category: bool
    threshold: float
    missing_right: bool


@inline
def rule_of(table: Table, node: np.void) -> Rule:
    return Rule(table.levels[node["feature"]] > 0, node["threshold"], node["missing"] == RIGHT)


@inline
def goes_right(rule: Rule, subset: NDArray, value: float) -> bool:
    """`value` is infinite if it is missing."""
    if value == np.inf:
        return rule.missing_right
    return has_bit(subset, int(value)) != 0 if rule.is_category else value > rule.threshold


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
