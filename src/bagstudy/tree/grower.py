"""Grow one tree on a resample."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.tree import histograms, lines, queue, streams, sums
from bagstudy.tree.machine import integer
from bagstudy.tree.splits import find_split
from bagstudy.tree.table import SORTED, Table
from bagstudy.tree.workspace import LARGER, LEFT, RIGHT, Rules, Workspace, cells_of


@inline
def grow(table: Table, rules: Rules, work: Workspace, row_counts: NDArray, stream: np.uint64) -> int:
    """Grow a tree in `work.nodes`, and return its number of nodes."""
    _plant(table, rules, work, row_counts)
    size, waiting, examined = integer(1), integer(0), 0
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
    for node in work.nodes[:size]:
        if node["histogram"] >= 0:
            histograms.release(table, work, node)
    return size


@inline
def _plant(table: Table, rules: Rules, work: Workspace, row_counts: NDArray) -> None:
    root = work.nodes[0]
    sums.of_cells(table, rules.origin, row_counts, work.cells)
    _open(root, 0, 0, lines.fill(table, work))
    sums.add_up(work.cells, cells_of(work, root, -1), root)
    for feature in range(len(work.features)):
        work.features[feature] = feature


@step(inline="always")
def _open(node: np.void, depth: int, start: int, stop: int) -> None:
    node["depth"], node["start"], node["stop"] = depth, start, stop
    node["child"], node["gain"], node["histogram"] = 0, -1.0, -1


@inline
def _may_split(rules: Rules, node: np.void) -> bool:
    is_large = node["count"] >= rules.min_split and node["stop"] - node["start"] > 1
    return is_large and node["depth"] < rules.max_depth


@inline
def _examine(table: Table, rules: Rules, work: Workspace, index: int, stream: np.uint64) -> bool:
    """Look for the node's best split, and say whether it has one."""
    node = work.nodes[index]
    if _may_split(rules, node) and not sums.are_alike(work.cells, cells_of(work, node, -1)):
        if len(table.bin_values) and node["histogram"] < 0:
            histograms.build(table, work, node)
        find_split(table, rules, work, index, stream)
    # A histogram is kept for a child to inherit, as long as one stays free for the next node.
    is_kept = node["gain"] >= 0 and histograms.is_large(table, node) and work.bins.free[0] > 0
    if node["histogram"] >= 0 and not is_kept:
        histograms.release(table, work, node)
    return node["gain"] >= 0


@inline
def _split(table: Table, rules: Rules, work: Workspace, index: int, child: int) -> None:
    """Part one line, which gives the children's sums, and the other lines only if a child may be split."""
    node, left, right = work.nodes[index], work.nodes[child], work.nodes[child + 1]
    is_parted = table.kind[node["feature"]] == SORTED  # then the cut has parted the feature's own line
    line = table.place[node["feature"]] if is_parted else len(work.order) - 1
    if not is_parted:
        lines.mark(table, work, index)
    middle = node["start"] + (node["cut"] if is_parted else lines.part(work, cells_of(work, node, line)))
    _open(left, node["depth"] + 1, node["start"], middle)
    _open(right, node["depth"] + 1, middle, node["stop"])
    small, large = (left, right) if 2 * middle < node["start"] + node["stop"] else (right, left)
    sums.add_up(work.cells, cells_of(work, small, line), small)
    is_derived = sums.subtract(node, small, large)
    if not is_derived:
        sums.add_up(work.cells, cells_of(work, large, line), large)
    node["child"] = child
    if node["missing"] == LARGER:
        node["missing"] = RIGHT if right["count"] > left["count"] else LEFT
    if _may_split(rules, left) or _may_split(rules, right):
        if is_parted:
            lines.mark(table, work, index)
        for other in range(len(work.order)):
            if other != line:
                lines.part(work, cells_of(work, node, other))
    if node["histogram"] >= 0:
        _hand_down(table, work, node, small, large, is_derived and _may_split(rules, large))


@inline
def _hand_down(
    table: Table, work: Workspace, node: np.void, small: np.void, large: np.void, wanted: bool
) -> None:
    """Turn the node's histogram into its large child's, or free it."""
    if wanted and histograms.is_large(table, large):
        histograms.build(table, work, small)
        histograms.inherit(work.bins, node, small, large)
    else:
        histograms.release(table, work, node)
