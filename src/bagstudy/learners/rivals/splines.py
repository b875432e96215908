"""A generalised additive model (GAM): a GLM on linear splines, with a tuned penalty."""

from functools import cache
from typing import Any

import numpy as np

from bagstudy.families import Family
from bagstudy.learners.rivals import inner_folds
from bagstudy.learners.rivals.model_matrix import ModelMatrix
from bagstudy.learners.rivals.unitless import Predict, without_units
from bagstudy.sources.samples import Sample

_PIECES = 10
_FIRST_PENALTY, _STEP, _MOST_STEPS = 16.0, 4.0, 6
_ENOUGH_HELD_OUT = 10_000


@without_units
def fit(family: Family, train: Sample, levels: np.ndarray, seed: int) -> Predict:
    """Choose the penalty on inner folds, and fit all the rows with it."""
    matrix = ModelMatrix(train.x, levels, _PIECES)
    penalty = _tune(family, train, matrix, seed)
    model = family.glm(penalty, train.weight.sum(), matrix.is_wide)
    model.fit(matrix(train.x), train.y, train.weight)
    return lambda x: model.predict(matrix(x))


def _tune(family: Family, train: Sample, matrix: ModelMatrix, seed: int) -> float:
    """Step from the first penalty to stronger ones, or else to weaker ones, until the held-out loss rises."""
    splits = inner_folds.splits(family, train, inner_folds.deal(train, seed), _ENOUGH_HELD_OUT)
    folds = [_Fold(family, matrix, fitted, held) for fitted, held in splits]

    @cache
    def loss(penalty: float) -> float:
        return sum(fold.loss(penalty) for fold in folds)

    best = _FIRST_PENALTY
    for step in (_STEP, 1 / _STEP):
        for penalty in _FIRST_PENALTY * step ** np.arange(1, _MOST_STEPS + 1):
            if loss(best) < loss(penalty):
                break
            best = min(
                best, penalty, key=loss
            )  # a tie, which the 0-1 loss often gives, does not end the walk
    return best


class _Fold:
    """One model, so that each penalty's fit starts from the last one's coefficients."""

    def __init__(self, family: Family, matrix: ModelMatrix, fitted: Sample, held: Sample) -> None:
        self.family, self.is_wide = family, matrix.is_wide
        self.fitted, self.held = (rows._replace(x=matrix(rows.x)) for rows in (fitted, held))
        self.model = self._glm(_FIRST_PENALTY)

    def _glm(self, penalty: float) -> Any:
        return self.family.glm(penalty, self.fitted.weight.sum(), self.is_wide)

    def loss(self, penalty: float) -> float:
        self.model.set_params(**self._glm(penalty).get_params())
        self.model.fit(self.fitted.x, self.fitted.y, self.fitted.weight)
        return float(self.held.weight @ self.family.deviance(self.held.y, self.model.predict(self.held.x)))
