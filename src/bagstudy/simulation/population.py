"""A scenario's features, true mean and noise."""

import math
from functools import cached_property

import numpy as np
import polars as pl

from bagstudy.errors import StudyError
from bagstudy.job import Problem
from bagstudy.simulation.features import Feature
from bagstudy.sources.samples import Sample
from bagstudy.study import formulas

MOST_CELLS = 2**14  # a population with more cells is treated like a continuous one


class Population:
    def __init__(self, problem: Problem) -> None:
        self.family = problem.family
        self.scenario = problem.settings["scenario"]
        self.features = [Feature(name, keys) for name, keys in problem.settings["features"].items()]
        self.levels = np.array([len(feature.levels) for feature in self.features], dtype=np.int64)
        self.finite = math.prod(feature.count for feature in self.features) <= MOST_CELLS
        self._key = f"scenarios.{problem.scenario}.mean"

    def at(self, u: np.ndarray) -> np.ndarray:
        """The rows that points of the unit cube stand for."""
        return np.column_stack([feature.quantile(u[:, j]) for j, feature in enumerate(self.features)])

    def mean(self, x: np.ndarray) -> np.ndarray:
        frame = pl.DataFrame([feature.decoded(x[:, j]) for j, feature in enumerate(self.features)])
        values = formulas.evaluate(self.scenario["mean"], frame, self._key)
        if not (values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null)):
            raise StudyError(f"{self._key}: the formula gives text, and must give a number.")
        mean = values.cast(pl.Float64).to_numpy(writable=True)
        need, valid = {
            "normal": ("finite", np.abs(mean) < 1e100),
            "poisson": ("finite (below 1e15) and not negative", (mean >= 0) & (mean < 1e15)),
            "gamma": ("finite and positive", (mean > 0) & (mean < 1e100)),
        }[self.family]
        if not valid.all():
            row = int(valid.argmin())
            used = formulas.columns(self.scenario["mean"], self._key)
            where = ", ".join(f"{name} = {frame[row, name]!r}" for name in dict.fromkeys(used))
            raise StudyError(
                f"{self._key}: the mean is {mean[row]:g}{' at ' if where else ''}{where}. "
                f"A {self.family} mean must be {need} everywhere."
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
        if not (self.finite and self.family == "poisson" and self.cells.y.max() < 20):
            return None
        table = self.cells.weight[:, None] * poisson_probabilities(self.cells.y)
        return table / table.sum()

    def draw(self, size: int, rng: np.random.Generator) -> tuple[Sample, np.ndarray]:
        """A sample, and the true mean of each of its rows."""
        if self._outcomes is not None and self._outcomes.size < size:
            copies = rng.multinomial(size, self._outcomes.ravel()).reshape(self._outcomes.shape)
            cell, claims = np.nonzero(copies)
            return Sample(self.cells.x[cell], claims * 1.0, copies=copies[cell, claims]), self.cells.y[cell]
        x = self.at(rng.random((size, len(self.features))))
        mean = self.mean(x)
        return Sample(x, self._response(mean, rng)), mean

    def draw_without_noise(self, size: int, rng: np.random.Generator) -> Sample:
        if self.finite:
            return Sample(self.cells.x, self.cells.y, copies=rng.multinomial(size, self.cells.weight))
        x = self.at(rng.random((size, len(self.features))))
        return Sample(x, self.mean(x))

    def _response(self, mean: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.family == "poisson":
            return rng.poisson(mean).astype(float)
        if (
            self.family == "gamma"
        ):  # a small shape gives draws that round to 0, where the deviance is infinite
            return np.maximum(rng.gamma(self.scenario["shape"], mean / self.scenario["shape"]), mean * 1e-300)
        return mean + self.scenario["sd"] * rng.standard_normal(len(mean))

    def residual_error(self, mean: np.ndarray) -> np.ndarray:
        """The true model's expected loss at each of these means."""
        if self.family == "normal":
            return np.full(len(mean), self.scenario["sd"] ** 2, dtype=float)
        if self.family == "gamma":
            from scipy.special import digamma

            return np.full(
                len(mean), 2 * (math.log(self.scenario["shape"]) - digamma(self.scenario["shape"]))
            )
        # 2 (E[Y ln Y] − μ ln μ), summed outright for small means and by its series for large ones
        small, large = np.clip(mean, 1e-300, 100), np.maximum(mean, 100)
        probabilities = poisson_probabilities(small)
        y = np.arange(1, probabilities.shape[1])
        summed = 2 * ((probabilities[:, 1:] * (y * np.log(y))).sum(axis=1) - small * np.log(small))
        return np.where(mean < 100, summed, 1 + 1 / (6 * large) + 1 / (6 * large**2) + 19 / (60 * large**3))


def poisson_probabilities(mean: np.ndarray) -> np.ndarray:
    """P(Y = 0), P(Y = 1), … for each mean, until what is left is below rounding."""
    counts = np.arange(1, int(mean.max() + 9 * math.sqrt(mean.max()) + 9))
    return np.cumprod(np.column_stack([np.exp(-mean), mean[:, None] / counts]), axis=1)
