"""A scenario's rows, with their true mean, exposure and noise."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bagstudy.errors import StudyError
from bagstudy.sources.design import Profile
from bagstudy.sources.samples import Sample
from bagstudy.study.scenarios import Scenario

PROFILE_POINTS = 100
SETS = 8  # of points, independent, so that standard errors can cover the choice of points


class KnownRows(NamedTuple):
    """Features, and the value in each row of the scenario's formulas."""

    x: np.ndarray
    values: dict[str, np.ndarray]  # by their keys: mean, and perhaps sd and exposure

    @property
    def mean(self) -> np.ndarray:
        return self.values["mean"]

    def take(self, rows: np.ndarray) -> "KnownRows":
        return KnownRows(self.x[rows], {key: values[rows] for key, values in self.values.items()})


class Weighted(NamedTuple):
    """Rows that stand for the whole population."""

    rows: KnownRows
    probability: np.ndarray
    sets: int = 1  # equally long, one after another

    @classmethod
    def equally(cls, rows: KnownRows, sets: int = 1) -> "Weighted":
        return cls(rows, np.full(len(rows.x), 1 / len(rows.x)), sets)


class Population(ABC):
    names: list[str]  # of the features
    levels: np.ndarray  # per feature: its number of categories, or 0
    cells: Weighted | None  # every row that it has, if they can be listed

    def __init__(self, name: str, scenario: Scenario) -> None:
        self.key, self.scenario, self.family = f"scenarios.{name}", scenario, scenario.response_family

    @abstractmethod
    def rows(self, size: int, rng: np.random.Generator) -> KnownRows:
        """So many, at random."""

    @abstractmethod
    def points(self, train_size: int, rng: np.random.Generator) -> Weighted:
        """Where fitted models are compared with the truth."""

    @abstractmethod
    def whole(self) -> Weighted:
        """Enough rows for precise moments, the same under every seed."""

    @abstractmethod
    def profile(self) -> Profile:
        """Where figures draw fits."""

    def exposure(self, rows: KnownRows) -> np.ndarray | None:
        if isinstance(given := self.scenario.exposure, float):
            return np.full(len(rows.x), given)
        return rows.values.get("exposure")

    def dispersion(self, rows: KnownRows) -> np.ndarray | float:
        """Of each row's response over its exposure."""
        own, exposure = rows.values.get("sd", self._dispersion), self.exposure(rows)
        return own if exposure is None else self.family.exposed(own, exposure)

    @cached_property
    def _dispersion(self) -> float:
        if self.scenario.snr is None:
            return self.scenario.dispersion
        rows, probability, _ = self.whole()
        if not np.ptp(rows.mean):
            raise StudyError(f"{self.key}.snr: the mean is constant, so there is no signal. Give sd instead.")
        return float(np.sqrt(np.cov(rows.mean, aweights=probability, ddof=0) / self.scenario.snr))

    @cached_property
    def _outcomes(self) -> np.ndarray | None:
        """The probability of each cell and claim count, where there are few enough to list."""
        if not self.cells or self.exposure(self.cells.rows) is not None:
            return None
        if (probabilities := self.family.probabilities(self.cells.rows.mean)) is None:
            return None
        table = self.cells.probability[:, None] * probabilities
        return table / table.sum()

    def draw(self, size: int, rng: np.random.Generator) -> tuple[Sample, np.ndarray]:
        """A sample, and the true mean of each of its rows."""
        may_merge = self.cells and size > len(self.cells.probability)
        if may_merge and self.cells and self._outcomes is not None and self._outcomes.size < size:
            copies = rng.multinomial(size, self._outcomes.ravel()).reshape(self._outcomes.shape)
            cell, claims = np.nonzero(copies)
            rows = self.cells.rows.take(cell)
            return Sample(rows.x, claims * 1.0, copies=copies[cell, claims]), rows.mean
        rows = self.rows(size, rng)
        y = self.family.draw(rows.mean, self.dispersion(rows), rng)
        return Sample(rows.x, y, self.exposure(rows)), rows.mean

    def draw_without_noise(self, size: int, rng: np.random.Generator) -> Sample:
        rows = self.cells.rows if self.cells else self.rows(size, rng)
        copies = rng.multinomial(size, self.cells.probability) if self.cells else None
        return Sample(rows.x, rows.mean, self.exposure(rows), copies)

    def refuse_invalid(self, rows: KnownRows, where: Callable[[str, int], str]) -> None:
        """`where` puts a row into words, for the formula of a key."""
        family, exposure = self.family, "positive"
        valid = {key: np.isfinite(values) & (values < 1e59) for key, values in rows.values.items()}
        valid["mean"] = family.allows_mean(rows.mean)
        if "sd" in valid:
            valid["sd"] &= rows.values["sd"] >= 0
        if (given := rows.values.get("exposure")) is not None:
            valid["exposure"] &= given > 1e-59
            if family.is_probability:
                valid["exposure"] &= given == np.round(given)
                exposure = "a whole number of trials, from 1 up,"
        needs = {
            "mean": f"A {family.name} mean must be {family.valid_means}",
            "sd": "It must be finite and not negative",
            "exposure": f"It must be {exposure}",
        }
        for key in (key for key in valid if not valid[key].all()):
            row = int(valid[key].argmin())
            raise StudyError(
                f"{self.key}.{key}: the {key} is {rows.values[key][row]:g}{where(key, row)}. "
                f"{needs[key]} everywhere."
            )

    def refuse_idle(self, rows: KnownRows) -> None:
        if self.family.has_positive_mean and not rows.mean.any():
            raise StudyError(f"{self.key}.mean: it is 0 everywhere, so there are no claims to fit.")
        self.dispersion(rows)  # a signal-to-noise ratio needs a signal


def midpoints(count: int) -> np.ndarray:
    return (np.arange(count) + 0.5) / count
