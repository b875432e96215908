"""Run a forest on points, a block of points at a time, by the quickest of three methods.

A *sweep* evaluates every split of a tiny tree on all the points, with vector instructions. A *descent*
(`descent.py`) walks them down trees of middling size. Both copy the points first. *Routing* copies nothing
and takes any tree, so it serves the rest: each node partitions its list of points between its children.
"""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import inline, kernel, step
from bagstudy.threads import share
from bagstudy.tree import descent
from bagstudy.tree.forest import CATEGORY, FLAG_BITS, MISSING_RIGHT, Forest, has_bit
from bagstudy.tree.intrinsics import aligned_zeros
from bagstudy.tree.matrix import Matrix, entry, matrix, read_only

SWEEP_BLOCK = 256  # points: their features stay in the fastest cache while all trees pass over them
SWEEP_NODES = 31  # the most nodes of a tiny tree; a point's node is held in 8 bits
DESCENT_NODES = 4096  # a larger tree does not stay in the cache, and its leaves lie at unlike depths
ROUTE_BLOCKS = (2**13, 2**17)  # the larger the trees, the more points it takes to fill their nodes

Points = Matrix


def points(x: ArrayLike) -> Points:
    """Rows to predict, for any number of forests. NaN is missing. Contiguous float64 is not copied."""
    return matrix(x)


def predict_each(forest: Forest, points: Points) -> NDArray[np.float64]:
    """Each tree's predictions: [tree, point]."""
    out = np.empty((forest.trees, points.rows))
    _run(forest, points, out, 0, points.rows)
    return out


def predict_mean(forest: Forest, points: Points, threads: int = 1) -> NDArray[np.float64]:
    """The mean of the trees' predictions. The number of threads changes no byte."""
    out = np.empty((1, points.rows))
    share(partial(_run, forest, points, out), points.rows, threads, least=SWEEP_BLOCK)
    out /= forest.trees
    return out[0]


def _run(forest: Forest, x: Matrix, out: NDArray, first: int, last: int) -> None:
    """Fill out[:, first:last]: a row per tree, or the sum over trees if it has one row."""
    if x.columns != len(forest.levels):
        raise ValueError(f"the trees have {len(forest.levels)} features, but x has {x.columns}")
    forest, nodes = Forest._make(map(read_only, forest)), int((forest.starts[1:] - forest.starts[:-1]).max())
    is_worth_copying = x.rows > 8 and x.columns <= len(forest.child)
    if nodes <= SWEEP_NODES and not len(forest.subsets) and is_worth_copying:
        block = aligned_zeros((x.columns, SWEEP_BLOCK), np.float64)
        _sweep_all(forest, x, first, last, block, np.empty(SWEEP_BLOCK, np.uint8), out)
    elif _suits_descent(forest, nodes, x.columns, last - first):
        descent.run(forest, nodes, x, first, last, out)
    else:
        size = min(max(ROUTE_BLOCKS[0], 16 * nodes), ROUTE_BLOCKS[1], x.rows + 1)
        _route_all(
            forest, x, first, last, np.empty((2, size), np.uint32), np.empty((size, 4), np.uint32), out
        )


def _suits_descent(forest: Forest, nodes: int, columns: int, points: int) -> bool:
    """Whether its steps outnumber the values and the nodes that it must recast."""
    steps = nodes.bit_length()
    is_worth_it = forest.trees * steps >= columns and points * steps >= 2 * nodes and points >= descent.LANES
    return is_worth_it and nodes <= DESCENT_NODES and forest.subsets.shape[1] <= descent.MOST_SUBSET_BYTES


@kernel
def _sweep_all(
    forest: Forest, x: Matrix, first: int, last: int, block: NDArray, at: NDArray, out: NDArray
) -> None:
    for start in range(first, last, len(at)):
        size = min(len(at), last - start)
        for column in range(x.columns):
            for i in range(size):
                block[column, i] = entry(x, start + i, column)
        for tree in range(len(forest.starts) - 1):
            _sweep(forest, forest.starts[tree], forest.starts[tree + 1], block, at[:size])
            leaves, target = forest.number[forest.starts[tree] :], out[min(tree, len(out) - 1), start:]
            for i in range(size):
                target[i] = leaves[at[i]] if tree < len(out) else target[i] + leaves[at[i]]


@inline
def _sweep(forest: Forest, root: int, end: int, block: NDArray, at: NDArray) -> None:
    """Leave each point's leaf in `at`."""
    for i in range(len(at)):
        at[i] = 0
    for node in range(root, end):
        if not forest.child[node]:
            continue
        here, left = np.uint8(node - root), np.uint8(forest.child[node])
        right = np.uint8(left + 1)
        values, threshold = block[forest.test[node] >> FLAG_BITS], forest.number[node]
        if forest.test[node] & MISSING_RIGHT:  # a comparison with NaN is false
            for i in range(len(at)):
                to = left if values[i] <= threshold else right
                at[i] = to if at[i] == here else at[i]
        else:
            for i in range(len(at)):
                to = right if values[i] > threshold else left
                at[i] = to if at[i] == here else at[i]


@kernel
def _route_all(
    forest: Forest, x: Matrix, first: int, last: int, lists: NDArray, stack: NDArray, out: NDArray
) -> None:
    for start in range(first, last, lists.shape[1]):
        size = min(lists.shape[1], last - start)
        for tree in range(len(forest.starts) - 1):
            target = out[min(tree, len(out) - 1)]
            for i in range(size):
                lists[0, i] = start + i
            if tree < len(out):
                for i in range(size):
                    target[start + i] = 0.0
            _route(forest, forest.starts[tree], x, size, lists, stack, target)


@inline
def _route(
    forest: Forest, root: int, x: Matrix, size: int, lists: NDArray, stack: NDArray, target: NDArray
) -> None:
    """Add each point's leaf to `target`. A node's points are lists[side, start:stop]; the side alternates."""
    _push(stack[0], 0, 0, 0, size)
    pending = 1
    while pending:
        pending -= 1
        top = stack[pending]
        node, side, start, stop = root + top[0], top[1], top[2], top[3]
        while forest.child[node]:
            middle = start + _partition(forest, node, x, lists[side, start:stop], lists[1 - side, start:stop])
            child, side = forest.child[node], 1 - side
            if middle == start:
                node = root + child + 1
            else:
                _push(stack[pending], child + 1, side, middle, stop)
                pending += middle < stop
                node, stop = root + child, middle
        value = forest.number[node]
        for point in lists[side, start:stop]:
            target[point] += value


@step(inline="always")
def _push(frame: NDArray, node: int, side: int, start: int, stop: int) -> None:
    frame[0], frame[1], frame[2], frame[3] = node, side, start, stop


@inline
def _partition(forest: Forest, node: int, x: Matrix, source: NDArray, target: NDArray) -> np.int64:
    """Copy the points that go left to the front of `target`, the rest to its back, and count the former."""
    test, number = forest.test[node], forest.number[node]
    feature, missing_right = test >> FLAG_BITS, test & MISSING_RIGHT != 0
    left, right = np.int64(0), np.int64(len(source) - 1)
    if test & CATEGORY:
        subset = forest.subsets[int(number)]
        unseen = 8 * len(subset) - 1
        for point in source:
            value = entry(x, point, feature)
            level = int(value) if 0 <= value < unseen else unseen
            goes_right = missing_right if np.isnan(value) else has_bit(subset, level) != 0
            left, right = _append(target, left, right, point, goes_right)
    elif missing_right:
        for point in source:
            left, right = _append(target, left, right, point, not entry(x, point, feature) <= number)
    else:
        for point in source:
            left, right = _append(target, left, right, point, entry(x, point, feature) > number)
    return left


@inline
def _append(
    target: NDArray, left: np.int64, right: np.int64, point: int, goes_right: bool
) -> tuple[np.int64, np.int64]:
    """Write the point at both free ends and advance only one of them, which needs no branch."""
    target[np.uint64(left)] = target[np.uint64(right)] = point
    return left + 1 - goes_right, right - goes_right
