"""Positive amounts with variance μ² / shape, under the gamma deviance 2·(y / μ − 1 − ln(y / μ))."""

import numpy as np

from bagstudy.families.family import GAMMA, Dispersion, Support
from bagstudy.families.power_variance import PowerVariance


class Gamma(PowerVariance):
    name, code, loss_name = "gamma", GAMMA, "gamma deviance"
    power, boosting_loss = 2, "gamma"
    support = Support(lambda y: y <= 0, "> 0", "a response of 0 or less, which the gamma family cannot take")
    has_positive_mean = True
    # The loss grows with 1 / μ. For the mean of n responses, that has no finite variance if n · shape ≤ 2.
    smallest_leaf = 10
    dispersion_key, valid_means = "shape", "positive (from 1e-59 to 1e59)"

    def allows_mean(self, mean: np.ndarray) -> np.ndarray:
        return (mean > 1e-59) & (mean < 1e59)

    def draw(self, mean: np.ndarray, dispersion: Dispersion, rng: np.random.Generator) -> np.ndarray:
        """A small shape gives draws that round to 0, where the deviance is infinite, so they are raised."""
        return np.maximum(rng.gamma(dispersion, mean / dispersion), mean * 1e-300)

    def variance(self, mean: float, dispersion: float) -> float:
        return mean**2 / dispersion

    def residual_error(self, mean: np.ndarray, dispersion: Dispersion) -> np.ndarray:
        """2·(ln shape − ψ(shape)), whatever the mean."""
        from scipy.special import digamma

        return np.full(len(mean), 2 * (np.log(dispersion) - digamma(dispersion)))
