"""Run a forest on points, a block of points at a time, by the quicker of two methods.

A *sweep* (`sweep.py`) first answers every split for every point, which pays if there are many trees of modest
size. *Routing* serves the rest: each node partitions its list of points between its children.
"""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import inline, kernel, step
from bagstudy.threads import share
from bagstudy.tree import sweep
from bagstudy.tree.forest import CATEGORY, FLAG_BITS, MISSING_RIGHT, Forest, has_bit
from bagstudy.tree.intrinsics import prefetch
from bagstudy.tree.matrix import Matrix, entry, matrix, read_only
from bagstudy.tree.point_sets import POINTS

ROUTE_BLOCKS = (2**13, 2**17)  # the larger the trees, the more points it takes to fill their nodes
CACHED_VALUES = 2**20  # a larger block does not stay in the cache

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
    share(partial(_run, forest, points, out), points.rows, threads, least=POINTS)
    out /= forest.trees
    return out[0]


def _run(forest: Forest, x: Matrix, out: NDArray, first: int, last: int) -> None:
    """Fill out[:, first:last]: a row per tree, or the sum over trees if it has one row."""
    if x.columns != len(forest.levels):
        raise ValueError(f"the trees have {len(forest.levels)} features, but x has {x.columns}")
    forest, nodes = Forest._make(map(read_only, forest)), int((forest.starts[1:] - forest.starts[:-1]).max())
    size = min(max(ROUTE_BLOCKS[0], 16 * nodes), ROUTE_BLOCKS[1], x.rows + 1)
    if nodes <= sweep.GROUP_NODES and _suits_sweep(forest, last - first, size * x.columns <= CACHED_VALUES):
        sweep.run(forest, nodes, x, first, last, out)
    else:
        _route_all(
            forest, x, first, last, np.empty((2, size), np.uint32), np.empty((size, 4), np.uint32), out
        )


def _suits_sweep(forest: Forest, points: int, is_cached: bool) -> bool:
    """Compare rough timings of both methods, in nanoseconds. They give the same bytes."""
    splits, groups = (len(forest.child) - forest.trees) // 2, len(forest.child) // sweep.GROUP_NODES + 1
    grading = groups * (40_000 + 2 * points * min(len(forest.levels), splits))
    per_block = 200 * forest.trees + 3 * splits + 4 * forest.subsets.size
    routing = points * forest.trees * (0.3 + 0.9 * math.log2(splits / forest.trees + 1))
    return grading + 25 * splits + math.ceil(points / POINTS) * per_block < routing * (1 if is_cached else 2)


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
            if size * x.columns > CACHED_VALUES:
                _fetch(x, forest.test[node] >> FLAG_BITS, lists[side, start:stop])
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
def _fetch(x: Matrix, feature: int, points: NDArray) -> None:
    """In a loop of their own, the waits for main memory overlap."""
    for point in points:
        prefetch(x.flat, point * x.row_step + feature * x.column_step)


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
