"""Grow one tree on a resample."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.tree import histograms, losses, queue, sorted_indices, splitmix, sums
from bagstudy.tree.intrinsics import integer
from bagstudy.tree.split_search import find_split
from bagstudy.tree.table import BINNED, Table
from bagstudy.tree.workspace import LARGER, LEFT, RIGHT, Parameters, Workspace, cells_of


@step
def grow(table: Table, params: Parameters, work: Workspace, row_counts: NDArray, stream: np.uint64) -> int:
    """Grow a tree in `work.nodes`, and return its number of nodes."""
    _start_root(table, params, work, row_counts)
    size, queued, examined = integer(1), integer(0), 0
    while size < 2 * params.max_leaves - 1:
        for index in range(examined, size):
            if _examine(table, params, work, index, splitmix.nth(stream, index)):
                queue.push(params, work, queued, index)
                queued += 1
        if not queued:
            break
        queued -= 1
        _split(table, params, work, queue.pop(params, work, queued), size)
        examined, size = size, size + 2
    for node in work.nodes[:size]:
        if node["histogram"] >= 0:
            histograms.release(table, work, node)
    return size


@inline
def _start_root(table: Table, params: Parameters, work: Workspace, row_counts: NDArray) -> None:
    """Sum the resample per cell, and put the cells that it holds into the root."""
    root = work.nodes[0]
    sums.of_cells(table, params.origin, row_counts, work.cells)
    _start_node(root, 0, 0, sorted_indices.fill(table, params, work))
    sums.add_up(work.cells, cells_of(work, root, -1), root)
    for feature in range(len(work.features)):
        work.features[feature] = feature


@step(inline="always")
def _start_node(node: np.void, depth: int, start: int, stop: int) -> None:
    """Make the node a leaf over the positions start to stop of the sorted indices."""
    node["depth"], node["start"], node["stop"] = depth, start, stop
    node["child"], node["gain"], node["histogram"] = 0, -1.0, -1


@inline
def _may_split(params: Parameters, node: np.void) -> bool:
    is_large = node["count"] >= params.min_split and node["stop"] - node["start"] > 1
    return is_large and node["depth"] < params.max_depth


@inline
def _examine(table: Table, params: Parameters, work: Workspace, index: int, stream: np.uint64) -> bool:
    """Look for the node's best split, and say whether it has one."""
    node = work.nodes[index]
    if _may_split(params, node) and not sums.have_equal_means(work.cells, cells_of(work, node, -1)):
        if len(table.bin_values) and node["histogram"] < 0 and not params.on_demand:
            histograms.build(table, work, node)
        find_split(table, params, work, index, stream)
        node["gain"] *= losses.unit(params.loss, node["total"] / node["weight"])
    # A histogram is kept for a child to inherit, as long as one stays free for the next node.
    is_kept = node["gain"] >= 0 and histograms.is_large(table, node) and work.bins.free[0] > 0
    if node["histogram"] >= 0 and not is_kept:
        histograms.release(table, work, node)
    return node["gain"] >= 0


@inline
def _split(table: Table, params: Parameters, work: Workspace, index: int, child: int) -> None:
    """Create the node's two children.

    Partitioning one sorted index gives the children their sums. The others are partitioned only if a child
    may be split in turn.
    """
    node, left, right = work.nodes[index], work.nodes[child], work.nodes[child + 1]
    sorted_index = (
        len(work.order) - 1 if table.kind[node["feature"]] == BINNED else table.slot[node["feature"]]
    )
    middle = node["start"] + sorted_indices.partition_own(table, work, index, sorted_index)
    _start_node(left, node["depth"] + 1, node["start"], middle)
    _start_node(right, node["depth"] + 1, middle, node["stop"])
    small, large = (left, right) if 2 * middle < node["start"] + node["stop"] else (right, left)
    sums.add_up(work.cells, cells_of(work, small, sorted_index), small)
    is_derived = sums.subtract(node, small, large)
    if not is_derived:
        sums.add_up(work.cells, cells_of(work, large, sorted_index), large)
    node["child"] = child
    if node["missing"] == LARGER:
        node["missing"] = RIGHT if right["count"] > left["count"] else LEFT
    if params.on_demand:
        parted, listed = cells_of(work, node, sorted_index), cells_of(work, node, -1)
        for at in range(len(parted)):
            listed[at] = parted[at]
    elif len(work.order) > 1 and (_may_split(params, left) or _may_split(params, right)):
        sorted_indices.partition_others(work, node, sorted_index, small)
    if node["histogram"] >= 0:
        _pass_histogram(table, work, node, small, large, is_derived and _may_split(params, large))


@inline
def _pass_histogram(
    table: Table, work: Workspace, node: np.void, small: np.void, large: np.void, wanted: bool
) -> None:
    """Turn the node's histogram into its large child's, or free it."""
    if wanted and histograms.is_large(table, large):
        histograms.build(table, work, small)
        histograms.inherit(work.bins, node, small, large)
    else:
        histograms.release(table, work, node)
