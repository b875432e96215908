"""Grow one tree on a resample."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.tree import histograms, queue, streams
from bagstudy.tree.forest import has_bit
from bagstudy.tree.splits import find_split
from bagstudy.tree.table import Table
from bagstudy.tree.workspace import LARGER, LEFT, RIGHT, Rules, Workspace, cells_of

MOST_DRIFT = 64  # sums come from a subtraction only while that has cost them less than this factor
FEW_CELLS = 32  # and only for more cells than these


@step
def grow(table: Table, rules: Rules, work: Workspace, row_counts: NDArray, stream: np.uint64) -> int:
    """Grow a tree in `work.nodes`, and return its number of nodes."""
    _sum_cells(table, rules, work, row_counts)
    _plant(table, work)
    size, waiting, examined = 1, 0, 0
    while size < 2 * rules.max_leaves - 1:
        for index in range(examined, size):
            if _examine(table, rules, work, index, streams.branch(stream, index)):
                queue.push(rules, work, waiting, index)
                waiting += 1
        if not waiting:
            break
        waiting -= 1
        _split(table, rules, work, queue.pop(rules, work, waiting), size)
        examined, size = size, size + 2
    for index in range(size if table.codes.shape[1] else 0):
        histograms.release(table, work, work.nodes[index])
    return size


@step
def _sum_cells(table: Table, rules: Rules, work: Workspace, row_counts: NDArray) -> None:
    sums, counts = work.cells
    if len(counts) == len(row_counts):  # each row is its own cell
        for row in range(len(counts)):
            weight = row_counts[row] * table.exposure[row]
            sums[row]["weight"], sums[row]["total"] = weight, weight * (table.y[row] - rules.origin)
            counts[row] = row_counts[row]
        return
    for cell in range(len(counts)):
        sums[cell]["weight"] = sums[cell]["total"] = counts[cell] = 0
    for row in range(len(row_counts)):
        cell, weight = table.cell[row], row_counts[row] * table.exposure[row]
        sums[cell]["weight"] += weight
        sums[cell]["total"] += weight * (table.y[row] - rules.origin)
        counts[cell] += row_counts[row]


@step
def _plant(table: Table, work: Workspace) -> None:
    """Make a root of the cells that the resample holds."""
    is_held, held = work.goes_right, np.uint64(0)
    for cell in range(len(is_held)):
        is_held[cell] = work.cells.counts[cell] > 0
    for line in range(len(table.order)):
        kept, held = work.order[line], np.uint64(0)
        for cell in table.order[line]:
            kept[held] = cell
            held += is_held[cell]
    for feature in range(len(work.features)):
        work.features[feature] = feature
    _open(work.nodes[0], 0, 0, held)
    _add_up(work, work.nodes[0])


@step(inline="always")
def _open(node: np.void, depth: int, start: int, stop: int) -> None:
    node["depth"], node["start"], node["stop"] = depth, start, stop
    node["child"], node["gain"], node["histogram"] = 0, -1.0, -1


@step
def _add_up(work: Workspace, node: np.void) -> None:
    weight, total, mass, count = 0.0, 0.0, 0.0, 0
    for cell in cells_of(work, node, -1):
        weight += work.cells.sums[cell]["weight"]
        total += work.cells.sums[cell]["total"]
        mass += abs(work.cells.sums[cell]["total"])
        count += work.cells.counts[cell]
    node["weight"], node["total"], node["mass"], node["count"], node["drift"] = weight, total, mass, count, 1


@inline
def _subtract(parent: np.void, sibling: np.void, node: np.void) -> bool:
    """Take the node's sums as its parent's minus its sibling's, and say whether they are good enough."""
    node["weight"], node["total"] = parent["weight"] - sibling["weight"], parent["total"] - sibling["total"]
    node["mass"], node["count"] = parent["mass"] - sibling["mass"], parent["count"] - sibling["count"]
    if node["stop"] - node["start"] <= FEW_CELLS or node["weight"] <= 0 or node["mass"] <= 0:
        return False
    node["drift"] = parent["drift"] * max(parent["weight"] / node["weight"], parent["mass"] / node["mass"])
    return node["drift"] < MOST_DRIFT


@inline
def _examine(table: Table, rules: Rules, work: Workspace, index: int, stream: np.uint64) -> bool:
    """Look for the node's best split, and say whether it has one."""
    node = work.nodes[index]
    if _may_split(rules, node) and not _is_pure(work, node):
        if table.codes.shape[1] and node["histogram"] < 0:
            histograms.build(table, work, node)
        find_split(table, rules, work, index, stream)
    # A histogram is kept for a child to inherit, as long as one stays free for the next node.
    if node["histogram"] >= 0 and not (
        node["gain"] >= 0 and histograms.is_large(table, node) and work.bins.free[0]
    ):
        histograms.release(table, work, node)
    return node["gain"] >= 0


@inline
def _may_split(rules: Rules, node: np.void) -> bool:
    return node["depth"] < rules.max_depth and node["count"] >= rules.min_split


@inline
def _is_pure(work: Workspace, node: np.void) -> bool:
    """Do all its cells have the same mean, but for rounding?"""
    cells, sums = cells_of(work, node, -1), work.cells.sums
    mean = sums[cells[0]]["total"] / sums[cells[0]]["weight"]
    for cell in cells[1:]:
        if abs(sums[cell]["total"] - mean * sums[cell]["weight"]) > 1e-14 * abs(sums[cell]["total"]):
            return False
    return True


@step
def _split(table: Table, rules: Rules, work: Workspace, index: int, child: int) -> None:
    node, left, right = work.nodes[index], work.nodes[child], work.nodes[child + 1]
    _mark(table, work, index)
    middle = node["start"] + _partition(work, cells_of(work, node, -1))
    _open(left, node["depth"] + 1, node["start"], middle)
    _open(right, node["depth"] + 1, middle, node["stop"])
    small, large = (left, right) if 2 * middle < node["start"] + node["stop"] else (right, left)
    _add_up(work, small)
    if not _subtract(node, small, large):
        _add_up(work, large)
    elif node["histogram"] >= 0 and _may_split(rules, large) and histograms.is_large(table, large):
        histograms.build(table, work, small)
        histograms.inherit(work.bins, node, small, large)
    if node["histogram"] >= 0:
        histograms.release(table, work, node)
    node["child"] = child
    if node["missing"] == LARGER:
        node["missing"] = RIGHT if right["count"] > left["count"] else LEFT
    if node["stop"] - node["start"] > 2 and (_may_split(rules, left) or _may_split(rules, right)):
        in_order = table.place[node["feature"]] if table.plain[node["feature"]] else -1
        for line in range(len(work.order) - 1):
            if line != in_order:
                _partition(work, cells_of(work, node, line))


@inline
def _mark(table: Table, work: Workspace, index: int) -> None:
    """Mark the cells that go right."""
    node, subset = work.nodes[index], work.subsets[index]
    feature, threshold, missing_right = node["feature"], node["threshold"], node["missing"] == RIGHT
    place, is_binned, is_category = table.place[feature], table.binned[feature], table.levels[feature] > 0
    values = table.bin_values[table.offsets[place] :] if is_binned else table.values[place]
    for cell in cells_of(work, node, -1):
        value = values[table.codes[cell, place] if is_binned else cell]
        if value == np.inf:
            work.goes_right[cell] = missing_right
        else:
            work.goes_right[cell] = has_bit(subset, int(value)) if is_category else value > threshold


@inline
def _partition(work: Workspace, cells: NDArray) -> np.int64:
    """Move the marked cells to the end, in order and without a branch. Returns how many stay left."""
    left = right = np.uint64(0)
    for cell in cells:
        side = np.uint64(work.goes_right[cell])
        cells[left] = work.spare[right] = cell
        right += side
        left += np.uint64(1) - side
    for at in range(right):
        cells[left + at] = work.spare[at]
    return np.int64(left)
