"""Exact regression trees, grown on many resamples of one table.

`prepare` sorts a table once, `fit` grows a tree per seed on it, and `predict_each` or `predict_mean`
runs the forest on `points`. `fit_prunings` and `predict_prunings` do so for many sizes of tree at once.
"""

import numpy as np

from bagstudy.tree.fitting import fit, fit_counts, fit_prunings, fit_prunings_counts, fit_with_gains
from bagstudy.tree.forest import Forest, Node, nodes
from bagstudy.tree.prediction import Points, points, predict_each, predict_mean
from bagstudy.tree.resampling import Resampling, draw
from bagstudy.tree.subtrees import Prunings, predict_prunings
from bagstudy.tree.table import Table, prepare
from bagstudy.tree_settings import Settings

__all__ = [
    "Forest",
    "Node",
    "Points",
    "Prunings",
    "Resampling",
    "Settings",
    "Table",
    "draw",
    "fit",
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
]


def warm() -> None:
    """Compile all that this package can run, so that later processes find it in the cache."""
    x, plan = np.arange(20.0).reshape(-1, 1), Resampling(20, replace=True, copies=[1] * 20)
    draw(plan, 0)
    prunings = fit_prunings(prepare(x, x[:, 0]), [Settings()], plan, range(100))
    for rows in (x[:1], x.repeat(100, axis=0)):  # routed and swept
        predict_prunings(prunings, points(rows), [100])
