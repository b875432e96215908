"""A scenario's features, true mean and noise."""

import math
from functools import cached_property

import numpy as np
import polars as pl

from bagstudy import streams
from bagstudy.errors import StudyError
from bagstudy.sources.design import MOST_CELLS
from bagstudy.sources.populations.features import Feature
from bagstudy.sources.samples import Sample
from bagstudy.study import formulas
from bagstudy.study.schema import FeatureSpec, Scenario


class Population:
    def __init__(self, name: str, scenario: Scenario, features: dict[str, FeatureSpec]) -> None:
        self.scenario, self.family = scenario, scenario.response_family
        self.features = [Feature(*named) for named in features.items()]
        self.levels = np.array([len(feature.levels) for feature in self.features], dtype=np.int64)
        self.finite = math.prod(spec.count for spec in features.values()) <= MOST_CELLS
        self._key = f"scenarios.{name}.mean"

    def at(self, u: np.ndarray) -> np.ndarray:
        """The rows that points of the unit cube stand for."""
        return np.column_stack([feature.quantile(u[:, j]) for j, feature in enumerate(self.features)])

    def mean(self, x: np.ndarray) -> np.ndarray:
        frame = pl.DataFrame([feature.decoded(x[:, j]) for j, feature in enumerate(self.features)])
        values = formulas.evaluate(self.scenario.mean, frame, self._key)
        if not (values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null)):
            raise StudyError(f"{self._key}: the formula gives text, and must give a number.")
        mean = values.cast(pl.Float64).to_numpy(writable=True)
        valid = self.family.allows_mean(mean)
        if not valid.all():
            row = int(valid.argmin())
            used = formulas.columns(self.scenario.mean, self._key)
            where = ", ".join(f"{name} = {frame[row, name]!r}" for name in dict.fromkeys(used))
            raise StudyError(
                f"{self._key}: the mean is {mean[row]:g}{' at ' if where else ''}{where}. "
                f"A {self.family.name} mean must be {self.family.valid_means} everywhere."
            )
        return mean

    @cached_property
    def cells(self) -> Sample:
        """Every row of a finite population, with its true mean as `y` and its probability as weight."""
        values, shares = zip(*(feature.support() for feature in self.features), strict=True)
        index = np.unravel_index(np.arange(math.prod(map(len, values))), [len(v) for v in values])
        x = np.column_stack([v[i] for v, i in zip(values, index, strict=True)])
        probability = np.prod([p[i] for p, i in zip(shares, index, strict=True)], axis=0)
        x, probability = x[probability > 0], probability[probability > 0]
        return Sample(x, self.mean(x), probability / probability.sum())

    @cached_property
    def _outcomes(self) -> np.ndarray | None:
        """The probability of each cell and claim count, where there are few enough to list."""
        if not self.finite or (probabilities := self.family.probabilities(self.cells.y)) is None:
            return None
        table = self.cells.weight[:, None] * probabilities
        return table / table.sum()

    def draw(self, size: int, rng: np.random.Generator) -> tuple[Sample, np.ndarray]:
        """A sample, and the true mean of each of its rows."""
        if self._outcomes is not None and self._outcomes.size < size:
            copies = rng.multinomial(size, self._outcomes.ravel()).reshape(self._outcomes.shape)
            cell, claims = np.nonzero(copies)
            return Sample(self.cells.x[cell], claims * 1.0, copies=copies[cell, claims]), self.cells.y[cell]
        x = self.at(rng.random((size, len(self.features))))
        mean = self.mean(x)
        return Sample(x, self.family.draw(mean, self.scenario.dispersion, rng)), mean

    def draw_without_noise(self, size: int, rng: np.random.Generator) -> Sample:
        if self.finite:
            return Sample(self.cells.x, self.cells.y, copies=rng.multinomial(size, self.cells.weight))
        x = self.at(rng.random((size, len(self.features))))
        return Sample(x, self.mean(x))

    def check(self) -> None:
        """Try the mean's formula on many rows, the ends of each range among them."""
        levels = {feature.name: list(map(str, feature.levels)) for feature in self.features if feature.levels}
        formulas.check_levels(self.scenario.mean, levels, self._key)
        u = streams.generator("check").random((max(64, 2**16 // len(self.features)), len(self.features)))
        x = self.cells.x if self.finite else self.at(np.vstack([u, abs(u.round() - 1e-9)]))
        mean = self.mean(x)
        if self.family.counts_events and not mean.any():
            raise StudyError(f"{self._key}: it is 0 everywhere, so there are no claims to fit.")
