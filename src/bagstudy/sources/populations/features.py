"""Groups of features, each as a map from uniform numbers to coded values."""

from typing import Any

import numpy as np
import polars as pl

from bagstudy.study.scenarios import FeatureSpec


class Group:
    """The features of one entry in the study file: itself, or as many as its `count` says."""

    def __init__(self, name: str, spec: FeatureSpec) -> None:
        self.key, self.names, self.spec = f"features.{name}", spec.names(name), spec
        self.levels: list[Any] = spec.levels or []

    def support(self) -> tuple[np.ndarray, np.ndarray]:
        """The values of a discrete feature, and their probabilities."""
        count, lowest = int(self.spec.values), self.spec.integers[0] if self.spec.integers else 0
        weights = np.array(self.spec.probabilities or np.ones(count), dtype=float)
        return np.arange(count, dtype=float) + lowest, weights / weights.sum()

    def at(self, u: np.ndarray) -> np.ndarray:
        """[row, feature], from as many independent uniform numbers."""
        if not (normal := self.spec.normal):
            return self._quantile(u)
        return normal[0] + normal[1] * self._correlated(_standard_normal(u))

    def along(self, feature: int, u: np.ndarray) -> np.ndarray:
        """One feature at these quantiles, and the others at their medians given that one."""
        if not (normal := self.spec.normal):
            values = np.unique(self._quantile(u))
            block = self._quantile(np.full((len(values), len(self.names)), MEDIAN))
            block[:, feature] = values
            return block
        distance = np.abs(np.arange(len(self.names)) - feature)
        correlations = (self.spec.correlation or 0) * (distance > 0) + (
            self.spec.autocorrelation or 0
        ) ** distance
        return normal[0] + normal[1] * np.outer(_standard_normal(u), correlations)

    def decoded(self, block: np.ndarray) -> list[pl.Series]:
        """The columns as formulas and readers see them."""
        if not self.levels:
            return list(map(pl.Series, self.names, block.T))
        levels = pl.Series(self.levels, strict=False)
        return [
            levels.gather(codes).alias(name)
            for name, codes in zip(self.names, block.T.astype(int), strict=True)
        ]

    def _quantile(self, u: np.ndarray) -> np.ndarray:
        spec = self.spec
        if spec.integers:
            return spec.integers[0] + np.floor(u * spec.values)
        if spec.uniform:
            return spec.uniform[0] + (spec.uniform[1] - spec.uniform[0]) * u
        return np.searchsorted(np.cumsum(self.support()[1])[:-1], u, side="right").astype(float)

    def _correlated(self, z: np.ndarray) -> np.ndarray:
        """Independent standard normal columns, times a square root of the correlation matrix.

        With one correlation r among k, the eigenvalues are 1 + (k − 1)·r along the mean, and 1 − r across it.
        """
        if r := self.spec.correlation:
            mean = z.mean(axis=1, keepdims=True)
            return (1 - r) ** 0.5 * (z - mean) + max(1 + (z.shape[1] - 1) * r, 0) ** 0.5 * mean
        if r := self.spec.autocorrelation:
            for j in range(1, z.shape[1]):
                z[:, j] = r * z[:, j - 1] + (1 - r**2) ** 0.5 * z[:, j]
        return z


MEDIAN = 0.5 - 2**-30  # of two middle values, the lower


def _standard_normal(u: np.ndarray) -> np.ndarray:
    from scipy.special import ndtri  # slow to import, and only normal features need it

    return ndtri(np.maximum(u, 2.0**-54))
