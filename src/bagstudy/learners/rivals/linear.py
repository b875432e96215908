"""A generalised linear model (GLM) of main effects, on the family's usual link."""

import numpy as np

from bagstudy.families import Family
from bagstudy.learners.rivals.model_matrix import ModelMatrix
from bagstudy.learners.rivals.unitless import Predict, without_units
from bagstudy.sources.samples import Sample

_PENALTY = 0.1  # slight, but it keeps a level without claims finite


@without_units
def fit(family: Family, train: Sample, levels: np.ndarray, seed: int) -> Predict:
    """Fit one linear term for each number, and one indicator for each level. Nothing is random."""
    matrix = ModelMatrix(train.x, levels, pieces=0)
    model = family.glm(_PENALTY, train.weight.sum(), matrix.is_wide)
    model.fit(matrix(train.x), train.y, train.weight)
    return lambda x: model.predict(matrix(x))
