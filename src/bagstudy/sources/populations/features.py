"""Independent features, each as a map from a uniform number to a coded value."""

from typing import Any

import numpy as np
import polars as pl

from bagstudy.study.schema import FeatureSpec


class Feature:
    def __init__(self, name: str, spec: FeatureSpec) -> None:
        self.name, self.spec = name, spec
        self.levels: list[Any] = spec.levels or []

    def support(self) -> tuple[np.ndarray, np.ndarray]:
        """The values of a discrete feature, and their probabilities."""
        count, lowest = int(self.spec.count), self.spec.integers[0] if self.spec.integers else 0
        weights = np.array(self.spec.probabilities or np.ones(count), dtype=float)
        return np.arange(count, dtype=float) + lowest, weights / weights.sum()

    def quantile(self, u: np.ndarray) -> np.ndarray:
        spec = self.spec
        if spec.integers:
            return spec.integers[0] + np.floor(u * spec.count)
        if spec.uniform:
            return spec.uniform[0] + (spec.uniform[1] - spec.uniform[0]) * u
        if spec.normal:
            from scipy.special import ndtri  # slow to import, and only normal features need it

            return spec.normal[0] + spec.normal[1] * ndtri(np.maximum(u, 2.0**-54))
        return np.searchsorted(np.cumsum(self.support()[1])[:-1], u, side="right").astype(float)

    def decoded(self, values: np.ndarray) -> pl.Series:
        """The column as formulas and readers see it."""
        if self.levels:
            return pl.Series(self.name, self.levels, strict=False).gather(values.astype(np.int64))
        return pl.Series(self.name, values)
