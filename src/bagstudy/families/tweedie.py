"""Costs that are often 0, with variance φ·μᵖ for a power p between 1 and 2.

A response is the sum of a Poisson number of gamma claims. With q = 2 − p, the number has the mean
λ = μ^q / (φ·q) and a claim has the shape α = q / (p − 1). The deviance is

    2·μ^q·(q·(r − 1) + 1 − r^q) / (q·(p − 1)),   where r = y / μ
"""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from bagstudy.families.family import TWEEDIE, Dispersion, Support
from bagstudy.families.power_variance import PowerVariance

_MOST_CLAIMS = 1e18  # numpy draws no larger Poisson count, and the noise is negligible by then
_TERMS = 160
_SMALL_VARIANCE = 1e-4  # relative to μ²


@dataclass(frozen=True)
class Tweedie(PowerVariance):
    power: float = 1.5

    name, code, loss_name = "tweedie", TWEEDIE, "Tweedie deviance"
    boosting_loss = "poisson"  # the nearest that scikit-learn has
    support = Support(lambda y: y < 0, ">= 0", "a negative response, which the tweedie family cannot take")
    has_positive_mean = has_power = True
    dispersion_key, default_dispersion = "dispersion", 1.0
    valid_means = "positive (from 1e-59 to 1e59)"

    def __post_init__(self) -> None:
        if not (isinstance(self.power, Real) and 1 < self.power < 2):
            raise ValueError(f"power must be a number strictly between 1 and 2, not {self.power!r}")

    def with_power(self, power: float | None) -> Self:
        return self if power is None else replace(self, power=power)

    @property
    def loss(self) -> tuple[int, float]:
        return self.code, float(self.power)

    @property
    def tree_keys(self) -> dict[str, Any]:
        return super().tree_keys | {"power": self.power}

    def allows_mean(self, mean: np.ndarray) -> np.ndarray:
        return (mean > 1e-59) & (mean < 1e59)

    def exposed(self, dispersion: Dispersion, exposure: np.ndarray) -> Dispersion:
        return dispersion / exposure

    def draw(self, mean: np.ndarray, dispersion: Dispersion, rng: np.random.Generator) -> np.ndarray:
        claims, shape = self._claims(mean, dispersion)
        return rng.gamma(rng.poisson(claims) * shape, mean / (claims * shape))

    def variance(self, mean: float, dispersion: float) -> float:
        return dispersion * mean**self.power

    def residual_error(self, mean: np.ndarray, dispersion: Dispersion) -> np.ndarray:
        """Summed over the number of claims n, given which E r = n / λ and E r^q = Γ(nα + q) / Γ(nα) / (λα)^q.

        Where λ is large the terms vary so slowly that every k-th stands for its neighbours. Where the
        variance v of r is small, the series φ·(1 + p·(3 − p)·v / 12) is right but for terms in v².
        """
        from scipy.special import gammaln, poch, xlogy

        p, q = self.power, 2 - self.power
        claims, shape = self._claims(mean[:, None], np.reshape(dispersion, (-1, 1)))
        v, claims = 1 / (q * claims[:, 0]), np.minimum(claims, 1 / (q * _SMALL_VARIANCE))
        first, stride = np.maximum(claims - 9 * claims**0.5, 0) // 1, np.maximum(claims**0.5 // 4, 1)
        n = first + stride * np.arange(_TERMS)
        mass = np.exp(xlogy(n, claims) - claims - gammaln(n + 1))
        given_n = q * (n / claims - 1) + 1 - poch(n * shape, q) / (claims * shape) ** q
        summed = 2 * mean**q * np.average(given_n, axis=1, weights=mass) / (q * (p - 1))
        return np.where(v > _SMALL_VARIANCE, summed, dispersion * (1 + p * (3 - p) * v / 12))

    def _claims(self, mean: np.ndarray, dispersion: Dispersion) -> tuple[np.ndarray, float]:
        """λ and α."""
        q = 2 - self.power
        return np.minimum(mean**q / (dispersion * q), _MOST_CLAIMS), q / (self.power - 1)
