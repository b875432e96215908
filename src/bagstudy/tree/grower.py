"""Grow one tree on a resample."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.tree.forest import has_bit
from bagstudy.tree.splits import TIE, find_split
from bagstudy.tree.table import Table
from bagstudy.tree.workspace import LARGER, LEFT, RIGHT, Rules, Workspace, cells_of


@step
def grow(table: Table, rules: Rules, work: Workspace) -> int:
    """Grow a tree in `work.nodes` on `work.row_counts`, and return its number of nodes."""
    _plant(table, rules, work)
    size, waiting, examined = 1, 0, 0
    while size < 2 * rules.max_leaves - 1:
        for index in range(examined, size):
            if _may_split(rules, work.nodes[index]) and not _is_pure(work, work.nodes[index]):
                find_split(table, rules, work, index)
            if work.nodes[index]["gain"] >= 0:
                _push(rules, work, waiting, index)
                waiting += 1
        if not waiting:
            break
        waiting -= 1
        _split(table, rules, work, _pop(rules, work, waiting), size)
        examined, size = size, size + 2
    return size


@step
def _plant(table: Table, rules: Rules, work: Workspace) -> None:
    """Sum the resample by cell, and make a root of the cells that it holds."""
    sums, counts = work.cells
    for cell in range(len(counts)):
        sums[cell]["weight"] = sums[cell]["total"] = counts[cell] = 0
    for row in range(len(table.y)):
        cell, weight = table.cell[row], work.row_counts[row] * table.exposure[row]
        sums[cell]["weight"] += weight
        sums[cell]["total"] += weight * (table.y[row] - rules.origin)
        counts[cell] += work.row_counts[row]
    held = np.uint64(0)
    for line in range(len(table.order)):
        kept, held = work.order[0, line], np.uint64(0)
        for cell in table.order[line]:
            kept[held] = cell
            held += np.uint64(counts[cell] > 0)
    for feature in range(len(work.features)):
        work.features[feature] = feature
    _open(work, work.nodes[0], 0, 0, np.int64(held))


@step
def _open(work: Workspace, node: np.void, depth: int, start: int, stop: int) -> None:
    node["depth"], node["start"], node["stop"], node["child"], node["gain"] = depth, start, stop, 0, -1.0
    weight, total, count = 0.0, 0.0, 0
    for cell in cells_of(work, node, work.order.shape[1] - 1):
        weight += work.cells.sums[cell]["weight"]
        total += work.cells.sums[cell]["total"]
        count += work.cells.counts[cell]
    node["weight"], node["total"], node["count"] = weight, total, count


@inline
def _may_split(rules: Rules, node: np.void) -> bool:
    return node["depth"] < rules.max_depth and node["count"] >= rules.min_split


@inline
def _is_pure(work: Workspace, node: np.void) -> bool:
    """Do all its cells have the same mean, but for rounding?"""
    cells, sums = cells_of(work, node, 0), work.cells.sums
    mean = sums[cells[0]]["total"] / sums[cells[0]]["weight"]
    for cell in cells[1:]:
        if abs(sums[cell]["total"] - mean * sums[cell]["weight"]) > 1e-14 * abs(sums[cell]["total"]):
            return False
    return True


@step
def _split(table: Table, rules: Rules, work: Workspace, index: int, child: int) -> None:
    node, left, right = work.nodes[index], work.nodes[child], work.nodes[child + 1]
    last = len(table.order) - 1
    middle = node["stop"] - _mark(table, work, index)
    _partition(work, node, last, middle)
    _open(work, left, node["depth"] + 1, node["start"], middle)
    _open(work, right, node["depth"] + 1, middle, node["stop"])
    node["child"] = child
    if node["missing"] == LARGER:
        node["missing"] = RIGHT if right["count"] > left["count"] else LEFT
    if _may_split(rules, left) or _may_split(rules, right):
        for line in range(last):
            _partition(work, node, line, middle)


@inline
def _mark(table: Table, work: Workspace, index: int) -> int:
    """Mark the cells that go right, and count them."""
    node, subset, marked = work.nodes[index], work.subsets[index], 0
    feature, low, missing_right = node["feature"], node["low"], node["missing"] == RIGHT
    ranks, is_category = table.ranks[feature], table.levels[feature] > 0
    missing = table.offsets[feature + 1] - table.offsets[feature] - 1
    for cell in cells_of(work, node, len(table.order) - 1):
        rank = ranks[cell]
        right = has_bit(subset, rank) != 0 if is_category else rank > low
        right = missing_right if rank == missing else right
        work.goes_right[cell] = right
        marked += right
    return marked


@inline
def _partition(work: Workspace, node: np.void, line: int, middle: int) -> None:
    """Copy a line's cells to the children, in order, without a branch."""
    target: NDArray = work.order[1 - (node["depth"] & 1), line]
    left, right = np.uint64(node["start"]), np.uint64(middle)
    for cell in cells_of(work, node, line):
        side = np.uint64(work.goes_right[cell])
        target[right if side else left] = cell
        right += side
        left += np.uint64(1) - side


@inline
def _is_before(work: Workspace, a: int, b: int) -> bool:
    gain_a, gain_b = work.nodes[a]["gain"], work.nodes[b]["gain"]
    return gain_a > gain_b * TIE or (gain_a * TIE >= gain_b and a < b)


@inline
def _push(rules: Rules, work: Workspace, at: int, index: int) -> None:
    """Add to a queue of `at` nodes: a heap by gain if leaves are limited, else a stack."""
    while rules.best_first and at and _is_before(work, index, work.queue[(at - 1) >> 1]):
        work.queue[at] = work.queue[(at - 1) >> 1]
        at = (at - 1) >> 1
    work.queue[at] = index


@inline
def _pop(rules: Rules, work: Workspace, rest: int) -> int:
    """Take the next node, and leave `rest` of them."""
    queue = work.queue
    if not rules.best_first:
        return queue[rest]
    best, at = queue[0], 0
    while 2 * at + 1 < rest:
        below = 2 * at + 1
        below += below + 1 < rest and _is_before(work, queue[below + 1], queue[below])
        if not _is_before(work, queue[below], queue[rest]):
            break
        queue[at], at = queue[below], below
    queue[at] = queue[rest]
    return best
