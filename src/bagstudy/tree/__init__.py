"""Exact regression trees, grown on many resamples of one table.

`prepare` sorts a table once, `fit` grows a tree per seed on it, and `predict_each` or `predict_mean`
runs the forest on `points`. `fit_prunings` and `predict_prunings` do so for many sizes of tree at once.
"""

import numpy as np

from bagstudy.tree import prediction
from bagstudy.tree.fit_loop import FitLoop
from bagstudy.tree.fitting import (
    fit,
    fit_again,
    fit_counts,
    fit_prunings,
    fit_prunings_counts,
    fit_with_gains,
)
from bagstudy.tree.forest import Forest, Node, nodes
from bagstudy.tree.matrix import read_only
from bagstudy.tree.prediction import Points, points, predict_each, predict_mean
from bagstudy.tree.resampling import Resampling, draw
from bagstudy.tree.subtrees import Prunings, predict_prunings
from bagstudy.tree.table import Table, prepare
from bagstudy.tree.tree_size import TreeSize
from bagstudy.tree_settings import Settings

__all__ = [
    "FitLoop",
    "Forest",
    "Node",
    "Points",
    "Prunings",
    "Resampling",
    "Settings",
    "Table",
    "draw",
    "fit",
    "fit_again",
    "fit_counts",
    "fit_prunings",
    "fit_prunings_counts",
    "fit_with_gains",
    "nodes",
    "points",
    "predict_each",
    "predict_mean",
    "predict_prunings",
    "prepare",
    "warm",
    "warm_growing",
    "warm_the_rest",
]


def warm() -> None:
    """Compile all that this package can run, so that later processes find it in the cache."""
    warm_growing()
    warm_the_rest()


def warm_growing() -> int:
    return _loop().grow_at


def _loop() -> FitLoop:
    x = np.arange(20.0).reshape(-1, 1)
    return FitLoop(prepare(x, x[:, 0]), [Settings()])


def warm_the_rest() -> None:
    """It grows no tree, so that it can compile beside `warm_growing`."""
    loop, plan = _loop(), Resampling(20, replace=True, copies=[1] * 20)
    loop.batch(0, plan, np.empty(0, np.uint64), loop.work)
    draw(plan, 0)
    zero, subsets = np.zeros(1, np.uint32), np.empty((0, 0), np.uint8)
    leaf = Forest(np.arange(2), zero, zero, np.zeros(1), subsets, np.zeros(1, np.int64))
    predict_prunings(
        Prunings(leaf, leaf.number, np.packbits([1]), np.ones((1, 1)), False), points([[0]]), [1]
    )
    for method in prediction.METHODS:
        method.run(Forest._make(map(read_only, leaf)), TreeSize(1, 0), points([[0]]), 0, 1, np.empty((1, 1)))
