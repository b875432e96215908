"""Run a forest on points, a block of points at a time, by the quicker of two methods.

A *sweep* (`sweep.py`) first answers every split for every point, which pays if there are many trees of modest
size. *Routing* (`routing.py`) serves the rest: each node partitions its list of points between its children.
"""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import kernel
from bagstudy.threads import share
from bagstudy.tree import routing, sweep
from bagstudy.tree.forest import Forest
from bagstudy.tree.matrix import Matrix, matrix, read_only
from bagstudy.tree.point_sets import POINTS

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
    forest = Forest._make(map(read_only, forest))
    nodes, depth = _measure(forest.starts, forest.child)
    if nodes <= sweep.GROUP_NODES and _suits_sweep(forest, depth, last - first, routing.is_cached(nodes, x)):
        sweep.run(forest, nodes, x, first, last, out)
    else:
        routing.run(forest, nodes, x, first, last, out)


def _suits_sweep(forest: Forest, depth: float, points: int, is_cached: bool) -> bool:
    """Compare rough timings of both methods, in nanoseconds. They give the same bytes."""
    splits, groups = (len(forest.child) - forest.trees) // 2, len(forest.child) // sweep.GROUP_NODES + 1
    grading = groups * (40_000 + 2 * points * min(len(forest.levels), splits))
    per_block = 200 * forest.trees + 3 * splits + 4 * forest.subsets.size
    routed = points * forest.trees * (0.3 + 0.6 * depth)
    return grading + 25 * splits + math.ceil(points / POINTS) * per_block < routed * (1 if is_cached else 2)


@kernel
def _measure(starts: NDArray, child: NDArray) -> tuple[int, float]:
    """The largest tree's size, and the mean depth of the first one's leaves. Nodes come level by level."""
    largest = depth = total = splits = level_end = 0
    for tree in range(len(starts) - 1):
        largest = max(largest, starts[tree + 1] - starts[tree])
    for node in range(min(starts[1], sweep.GROUP_NODES)):
        if node > level_end:
            depth, level_end = depth + 1, 2 * splits
        splits += child[node] > 0
        total += depth * (child[node] == 0)
    return largest, total / (splits + 1)
