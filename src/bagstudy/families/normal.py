"""A response with noise of constant variance, under the squared error (y − μ)²."""

from typing import Any

import numpy as np

from bagstudy.families.family import NORMAL, Distribution


class Normal(Distribution):
    name, code, loss_name = "normal", NORMAL, "squared error"
    has_squared_loss = True
    dispersion_key, valid_means = "sd", "finite (below 1e59 in size)"

    def glm(self, y: np.ndarray, weight: np.ndarray) -> Any:
        from sklearn.linear_model import Ridge

        return Ridge(alpha=1e-4 * weight.mean(), tol=1e-10)

    def allows_mean(self, mean: np.ndarray) -> np.ndarray:
        return np.abs(mean) < 1e59

    def draw(self, mean: np.ndarray, dispersion: float, rng: np.random.Generator) -> np.ndarray:
        return mean + dispersion * rng.standard_normal(len(mean))

    def variance(self, mean: float, dispersion: float) -> float:
        return dispersion**2

    def residual_error(self, mean: np.ndarray, dispersion: float) -> np.ndarray:
        return np.full(len(mean), dispersion**2, dtype=float)
