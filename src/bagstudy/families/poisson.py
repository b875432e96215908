"""Counts, under the Poisson deviance 2·(y·ln(y / μ) − y + μ)."""

import math

import numpy as np

from bagstudy.families.family import POISSON, Dispersion, Support
from bagstudy.families.power_variance import PowerVariance


class Poisson(PowerVariance):
    name, code, loss_name = "poisson", POISSON, "Poisson deviance"
    power, boosting_loss = 1, "poisson"
    support = Support(lambda y: y < 0, ">= 0", "a negative count")
    has_positive_mean = counts_events = True
    valid_means = "finite (below 1e15) and not negative"

    def allows_mean(self, mean: np.ndarray) -> np.ndarray:
        return (mean >= 0) & (mean < 1e15)

    def draw(self, mean: np.ndarray, dispersion: Dispersion, rng: np.random.Generator) -> np.ndarray:
        return rng.poisson(mean * dispersion) / dispersion

    def variance(self, mean: float, dispersion: float) -> float:
        return mean / dispersion

    def residual_error(self, mean: np.ndarray, dispersion: Dispersion) -> np.ndarray:
        """2·(E[Y ln Y] − μ ln μ), summed outright for small means and by its series for large ones."""
        mean = mean * dispersion  # of the count
        small, large = np.clip(mean, 1e-300, 100), np.maximum(mean, 100)
        probabilities = _mass(small)
        y = np.arange(1, probabilities.shape[1])
        summed = 2 * ((probabilities[:, 1:] * (y * np.log(y))).sum(axis=1) - small * np.log(small))
        series = 1 + 1 / (6 * large) + 1 / (6 * large**2) + 19 / (60 * large**3)
        return np.where(mean < 100, summed, series) / dispersion

    def probabilities(self, mean: np.ndarray) -> np.ndarray | None:
        return _mass(mean) if mean.max() < 20 else None


def _mass(mean: np.ndarray) -> np.ndarray:
    """P(Y = 0), P(Y = 1), … for each mean, until what is left is below rounding."""
    counts = np.arange(1, int(mean.max() + 9 * math.sqrt(mean.max()) + 9))
    return np.cumprod(np.column_stack([np.exp(-mean), mean[:, None] / counts]), axis=1)
