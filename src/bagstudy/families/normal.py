"""A response with noise of constant variance, under the squared error (y − μ)²."""

import numpy as np

from bagstudy.families.family import NORMAL, Dispersion, Scale
from bagstudy.families.power_variance import PowerVariance


class Normal(PowerVariance):
    name, code, loss_name = "normal", NORMAL, "squared error"
    power, boosting_loss = 0, "squared_error"
    has_squared_loss = True
    dispersion_key, valid_means = "sd", "finite (below 1e59 in size)"

    def scale(self, y: np.ndarray, weight: np.ndarray) -> Scale:
        sd = float(np.sqrt(np.cov(y, aweights=weight, ddof=0)))
        return Scale(float(np.quantile(y, 0.5, method="lower")), sd, float(weight.mean()))

    def allows_mean(self, mean: np.ndarray) -> np.ndarray:
        return np.abs(mean) < 1e59

    def exposed(self, dispersion: Dispersion, exposure: np.ndarray) -> Dispersion:
        return dispersion / np.sqrt(exposure)

    def draw(self, mean: np.ndarray, dispersion: Dispersion, rng: np.random.Generator) -> np.ndarray:
        return mean + dispersion * rng.standard_normal(len(mean))

    def variance(self, mean: float, dispersion: float) -> float:
        return dispersion**2

    def residual_error(self, mean: np.ndarray, dispersion: Dispersion) -> np.ndarray:
        return np.full(len(mean), dispersion**2, dtype=float)
