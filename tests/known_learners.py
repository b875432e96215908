"""Learners whose bias and variance are known in closed form."""

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin


class Shifted(RegressorMixin, BaseEstimator):
    """Predicts its first feature plus 2, whatever it has seen."""

    def fit(self, x, y):
        return self

    def predict(self, x):
        return x[:, 0] + 2


class Noise(RegressorMixin, BaseEstimator):
    """Predicts one standard normal draw."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, x, y):
        return self

    def predict(self, x):
        return np.full(len(x), np.random.default_rng(self.random_state).normal())


class Broken(RegressorMixin, BaseEstimator):
    def fit(self, x, y):
        raise RuntimeError("the licence has run out")

    def predict(self, x):
        return x[:, 0]


class Tidy(RegressorMixin, BaseEstimator):
    """A line through the origin, in the first feature."""

    def fit(self, x, y):
        self.slope_ = x[:, 0] @ y / (x[:, 0] @ x[:, 0])
        return self

    def predict(self, x):
        return self.slope_ * x[:, 0]


class Messy(Tidy):
    """The same, but it overwrites every array that it is given."""

    def fit(self, x, y):
        super().fit(x, y)
        x[:], y[:] = 1, 2
        return self

    def predict(self, x):
        x *= self.slope_
        return x[:, 0]
