"""Independent features, each as a map from a uniform number to a coded value."""

from typing import Any

import numpy as np
import polars as pl


class Feature:
    def __init__(self, name: str, keys: dict[str, Any]) -> None:
        self.name = name
        self.keys = keys
        self.levels: list[Any] = keys.get("levels", [])

    @property
    def count(self) -> float:
        """How many values the feature takes."""
        if "integers" in self.keys:
            return self.keys["integers"][1] - self.keys["integers"][0] + 1
        return len(self.levels) or np.inf

    def support(self) -> tuple[np.ndarray, np.ndarray]:
        """The values of a discrete feature, and their probabilities."""
        count = int(self.count)
        weights = np.array(self.keys.get("probabilities", np.ones(count)), dtype=float)
        return np.arange(count, dtype=float) + self.keys.get("integers", [0])[0], weights / weights.sum()

    def quantile(self, u: np.ndarray) -> np.ndarray:
        if self.levels:
            return np.searchsorted(np.cumsum(self.support()[1])[:-1], u, side="right").astype(float)
        if "integers" in self.keys:
            return self.keys["integers"][0] + np.floor(u * self.count)
        if "uniform" in self.keys:
            low, high = self.keys["uniform"]
            return low + (high - low) * u
        from scipy.special import ndtri  # slow to import, and only normal features need it

        mean, sd = self.keys["normal"]
        return mean + sd * ndtri(np.maximum(u, 2.0**-54))

    def decoded(self, values: np.ndarray) -> pl.Series:
        """The column as formulas and readers see it."""
        if self.levels:
            return pl.Series(self.name, self.levels, strict=False).gather(values.astype(np.int64))
        return pl.Series(self.name, values)
