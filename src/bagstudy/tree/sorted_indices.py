"""Partition the sorted indices between a node's children.

A sorted index lists the cells by one feature's value. A node's cells lie at the same positions in all of
them. A split partitions these positions stably, so each child's cells stay sorted.
Where nodes sort on demand (`ranks.py`), only the last index is kept up, as the list of their cells.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree import indices
from bagstudy.tree.forest import has_bit
from bagstudy.tree.indices import EVERY_LANE
from bagstudy.tree.intrinsics import count_ones, integer
from bagstudy.tree.lanes import WIDTH
from bagstudy.tree.table import BINNED, Table
from bagstudy.tree.workspace import LEFT, RIGHT, Parameters, Workspace, cells_of


@inline
def fill(table: Table, params: Parameters, work: Workspace) -> int:
    """Copy the table's sorted indices without the cells that the resample lacks. Returns their length."""
    size, counts = 0, work.cells.counts
    for word in range(len(work.marks)):
        own, bits = counts[32 * word : 32 * word + 32], 0
        for i in range(len(own)):
            bits |= (own[i] > 0) << i
        work.marks[word] = bits
    for sorted_index in range(params.on_demand * (len(table.order) - 1), len(table.order)):
        every, kept, size = table.order[sorted_index], work.order[sorted_index], 0
        for start in range(0, len(every) - WIDTH + 1, WIDTH):
            block = indices.load(every, start)
            marked = indices.are_marked(work.marks, block)
            indices.store(kept, size, indices.bring_forward(block, marked))
            size += count_ones(marked)
        for cell in every[len(every) & -WIDTH :]:
            kept[size] = cell
            size += counts[cell] > 0
    for word in range(len(work.marks)):
        work.marks[word] = 0
    return size


@inline
def partition_own(table: Table, work: Workspace, index: int, own: int) -> int:
    """Partition the node in one sorted index: its feature's, or the last if that is binned.

    Returns how many cells go left.
    """
    node = work.nodes[index]
    cells = cells_of(work, node, own)
    if table.kind[node["feature"]] == BINNED:
        return _partition_by_bins(table, work, index, cells)
    left, right = integer(node["cut"]), integer(node["present"]) - node["cut"]
    if node["missing"] == LEFT:  # missing values come last, and change places with the higher ones
        for at in range(right):
            work.spare[at] = cells[left + at]
        for cell in cells[left + right :]:
            cells[left] = cell
            left += 1
        for at in range(right):
            cells[left + at] = work.spare[at]
    return left


@inline
def _partition_by_bins(table: Table, work: Workspace, index: int, cells: NDArray) -> int:
    """Mark the bins that go right: all of them, or just those of the cells if these are fewer."""
    node, codes = work.nodes[index], work.spare[: len(cells)]
    rule, slot = rule_of(table, node), table.slot[node["feature"]]
    values = table.bin_values[table.offsets[slot] : table.offsets[slot + 1]]
    for i in range(len(cells)):
        codes[i] = table.codes[cells[i], slot]
    for i in range(min(len(codes), len(values))):
        code = integer(codes[i]) if len(codes) < len(values) else i
        work.marks[code >> 5] |= goes_right(rule, work.subsets[index], values[code]) << (code & 31)
    # The codes can share the spare list, since a partition reads ahead of what it writes there.
    left = _partition(Marked(work.marks, codes, EVERY_LANE), cells, work.spare)
    for word in range((len(values) + 31) >> 5):
        work.marks[word] = 0
    return left


@inline
def partition_others(work: Workspace, node: np.void, own: int, child: np.void) -> None:
    """Partition the node in every other sorted index as in its own. Either child will do."""
    marked, flip = cells_of(work, child, own), EVERY_LANE * (child["start"] > node["start"])
    for cell in marked:
        work.marks[cell >> 5] |= 1 << (cell & 31)
    for other in range(len(work.order)):
        if other != own:
            cells = cells_of(work, node, other)
            _partition(Marked(work.marks, cells, flip), cells, work.spare)
    for cell in marked:
        work.marks[cell >> 5] = 0


class Marked(NamedTuple):
    """The cells go left whose keys are marked, or the others if `flip` is EVERY_LANE."""

    marks: NDArray[np.uint32]
    keys: NDArray[np.uint32]  # the cells themselves, or their bins
    flip: int


@indices.partitioner
@inline
def _partition(split: Marked, _: NDArray, start: int) -> int:
    return indices.are_marked(split.marks, indices.load(split.keys, start)) ^ split.flip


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
