"""Predict each training row by the trees that did not draw it."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy import tree
from bagstudy.averaging import growing_bag


class Training(NamedTuple):
    """The training table, and all that is needed to draw the bag's resamples again."""

    table: tree.Table
    plan: tree.Resampling
    seeds: NDArray[np.uint64]
    used: NDArray[np.bool_]  # per row of X: is it in the table?
    checksum: int  # of the table's features, which may be the caller's own array


class OutOfBag(NamedTuple):
    """Per row of X, the mean of the trees that did not draw it, and their number."""

    prediction: NDArray[np.float64]  # NaN where `trees` is 0
    trees: NDArray[np.int64]
    score: float | None = None  # of the rows that have a prediction; None in a pickle of 0.1.0


def checksum(table: tree.Table) -> int:
    return zlib.crc32(table.x.flat.data)


def out_of_bag(forest: tree.Forest, training: Training, score: Callable[..., float]) -> OutOfBag | None:
    """The out-of-bag predictions, or None if the features have been changed since the fit.

    `score` takes responses, predictions and weights.
    """
    table, plan, seeds, used, expected = training
    if checksum(table) != expected:
        return None
    cells = tree.points(table.cell_features())
    members = (tree.predict_mean(forest.member(index), cells)[table.cell] for index in range(forest.trees))
    left_out = (tree.draw(plan, seed) == 0 for seed in seeds)
    ((mean, trees),) = growing_bag(members, left_out, [forest.trees])
    result = OutOfBag(np.full(len(used), np.nan), np.zeros(len(used), np.int64))
    result.prediction[used] = np.where(trees, mean, np.nan)
    result.trees[used] = trees
    has_trees = trees > 0
    weight = table.exposure[has_trees] if len(table.exposure) else None
    return result._replace(
        score=score(table.y[has_trees], mean[has_trees], weight) if trees.any() else np.nan
    )
