"""A generalised linear model (GLM) as a rival: main effects on the family's usual link."""

import numpy as np

from bagstudy.learners.learner import Fitter, Learner
from bagstudy.sources.samples import Split

MOST_DENSE_LEVELS = 100


class Glm(Learner):
    is_rival = True

    def fitter(self, split: Split, threads: int) -> Fitter:
        from sklearn.dummy import DummyRegressor

        from bagstudy.learners.estimator_fitter import EstimatorFitter

        train = split.train
        estimator = self.family.glm(train.y, train.weight) if np.ptp(train.y) else DummyRegressor()
        return EstimatorFitter(self, estimator, split, True, split.levels.sum() > MOST_DENSE_LEVELS)
