"""Run a forest on points."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import inline, kernel
from bagstudy.tree.forest import CATEGORY, FLAG_BITS, MISSING_RIGHT, Forest, has_bit


class Points(NamedTuple):
    columns: NDArray[np.float64]


def points(x: ArrayLike) -> Points:
    """Lay out rows for prediction, once for any number of forests."""
    return Points(np.array(np.asarray(x, np.float64).T, order="C"))


def predict_each(forest: Forest, points: Points) -> NDArray[np.float64]:
    """Each tree's predictions: [tree, point]."""
    out = np.zeros((forest.trees, points.columns.shape[1]))
    _predict(_frozen(forest, points), points.columns, out)
    return out


def predict_mean(forest: Forest, points: Points, threads: int = 1) -> NDArray[np.float64]:
    """The mean of the trees' predictions."""
    out = np.zeros((1, points.columns.shape[1]))
    _predict(_frozen(forest, points), points.columns, out)
    return out[0] / forest.trees


def _frozen(forest: Forest, points: Points) -> Forest:
    if len(points.columns) != len(forest.levels):
        raise ValueError(f"the trees have {len(forest.levels)} features, but x has {len(points.columns)}")
    views = [np.ascontiguousarray(array).view() for array in forest]
    for view in views:
        view.flags.writeable = False
    return Forest._make(views)


@kernel
def _predict(forest: Forest, columns: NDArray, out: NDArray) -> None:
    for tree in range(len(forest.starts) - 1):
        root = forest.starts[tree]
        for point in range(columns.shape[1]):
            at = root
            while forest.child[at]:
                value = columns[forest.test[at] >> FLAG_BITS, point]
                at = root + forest.child[at] + _goes_right(forest, at, value)
            out[min(tree, len(out) - 1), point] += forest.number[at]


@inline
def _goes_right(forest: Forest, at: int, value: float) -> bool:
    if np.isnan(value):
        return forest.test[at] & MISSING_RIGHT != 0
    if forest.test[at] & CATEGORY:
        unseen = 8 * forest.subsets.shape[1] - 1
        return (
            has_bit(forest.subsets[int(forest.number[at])], int(value) if 0 <= value < unseen else unseen)
            != 0
        )
    return value > forest.number[at]
