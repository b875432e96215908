"""Shares of trials that are events, under the deviance 2·(y·ln(y / μ) + (1 − y)·ln((1 − y) / (1 − μ))).

For a response of 0 or 1 that is twice the log loss.
"""

from typing import Any, Self

import numpy as np

from bagstudy.families.family import BINOMIAL, Dispersion, Distribution, Scale, Support, pearson_dispersion

_TERMS = 160


class Binomial(Distribution):
    name, code, loss_name = "binomial", BINOMIAL, "binomial deviance"
    support = Support(lambda y: (y < 0) | (y > 1), "BETWEEN 0 AND 1", "a share below 0 or above 1")
    has_positive_mean = is_probability = True
    valid_means = "a probability (from 0 to 1)"

    def scale(self, y: np.ndarray, weight: np.ndarray) -> Scale:
        mean = self.constant(y, weight)
        return Scale(0.0, 1.0, pearson_dispersion((y - mean) ** 2 / self.variance(mean, 1.0), weight))

    def glm(self, penalty: float, total_weight: float, is_wide: bool) -> Any:
        from sklearn.linear_model import LogisticRegression

        solver = "lbfgs" if is_wide else "newton-cholesky"
        return OnShares(
            LogisticRegression(C=1 / penalty, solver=solver, tol=1e-6, max_iter=1000, warm_start=True)
        )

    def boosting(self, **settings: Any) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier

        return OnShares(HistGradientBoostingClassifier(**settings))

    def allows_mean(self, mean: np.ndarray) -> np.ndarray:
        return (mean >= 0) & (mean <= 1)

    def draw(self, mean: np.ndarray, dispersion: Dispersion, rng: np.random.Generator) -> np.ndarray:
        if np.ndim(dispersion):
            return rng.binomial(np.asarray(dispersion, np.int64), mean) / dispersion
        return (rng.random(len(mean)) < mean).astype(float)

    def variance(self, mean: float, dispersion: float) -> float:
        return mean * (1 - mean) / dispersion

    def residual_error(self, mean: np.ndarray, dispersion: Dispersion) -> np.ndarray:
        """Summed over the number of events. For one trial it is twice the entropy.

        Where that number spreads widely, the terms vary so slowly that every k-th stands for its neighbours.
        """
        from scipy.special import gammaln, rel_entr, xlogy

        rare, trials = np.minimum(mean, 1 - mean)[:, None], np.reshape(dispersion, (-1, 1))
        spread = np.sqrt(trials * rare * (1 - rare))
        first, stride = np.maximum(trials * rare - 9 * spread, 0) // 1, np.maximum(spread // 4, 1)
        events = first + stride * np.arange(min(_TERMS, trials.max() + 1))
        is_possible = (events <= trials) & (rare > 0)
        events = np.where(is_possible, events, 0)
        others = trials - events
        log_mass = xlogy(events, rare) + xlogy(others, 1 - rare) - gammaln(events + 1) - gammaln(others + 1)
        mass = np.exp(log_mass + gammaln(trials + 1)) * (is_possible | (rare == 0))
        deviance = 2 * (rel_entr(events / trials, rare) + rel_entr(others / trials, 1 - rare))
        return np.average(deviance, axis=1, weights=mass)

    def probabilities(self, mean: np.ndarray) -> np.ndarray | None:
        return np.column_stack([1 - mean, mean])


class OnShares:
    """A scikit-learn classifier that fits shares and predicts probabilities."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier

    def __getattr__(self, name: str) -> Any:
        return getattr(super().__getattribute__("classifier"), name)

    def fit(self, x: Any, y: np.ndarray, weight: np.ndarray, **validation: np.ndarray) -> Self:
        if validation:
            names = "X_val", "y_val", "sample_weight_val"
            validation = dict(zip(names, _as_classes(*(validation[name] for name in names)), strict=True))
        self.classifier.fit(*_as_classes(x, y, weight), **validation)
        return self

    def predict(self, x: Any) -> np.ndarray:
        return self.classifier.predict_proba(x)[:, 1]


def _as_classes(x: Any, y: np.ndarray, weight: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray]:
    """Each row as class 0 with the weight w·(1 − y) and as class 1 with w·y, unless that weight is 0."""
    weights = weight[:, None] * np.column_stack([1 - y, y])
    rows, classes = np.nonzero(weights)
    return x[rows], classes, weights[rows, classes]
