"""Run a forest on points, a block of points at a time, by the quickest of three methods.

A *sweep* (`sweep.py`) first answers every split for every point, which pays if there are many trees of modest
size. A *descent* (`descent.py`) follows each point's path, which pays for deeper trees on few features.
*Routing* (`routing.py`) serves the rest: each node partitions its list of points between its children.

All give the same bytes. Each has a function `nanoseconds`, which is a rough estimate of its time.
"""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.threads import share
from bagstudy.tree import descent, routing, sweep
from bagstudy.tree.forest import Forest
from bagstudy.tree.matrix import Matrix, matrix, read_only
from bagstudy.tree.point_sets import POINTS
from bagstudy.tree.tree_size import size_of

METHODS = (routing, sweep, descent)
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
    size = size_of(forest)
    method = min(METHODS, key=lambda method: method.nanoseconds(forest, size, x, last - first))
    method.run(forest, size, x, first, last, out)
