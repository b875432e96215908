"""A number that knows its own noise, so that differences are paired without further care."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value, and what each independent unit (a group of replicates, a block of rows) adds to its error.

    `noise` holds these shares for each source of noise.
    The squares of all shares sum to the squared standard error. Estimates that share a source combine
    unit by unit, which pairs them; nonlinear operations follow the delta method.
    """

    value: float
    noise: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def known(cls, value: float, se: float) -> "Estimate":
        """For display: a number whose standard error is given, and that is paired with nothing."""
        return cls(value, {"given": np.array([se])})

    @classmethod
    def jackknife(cls, value: float, left_out: dict[str, np.ndarray]) -> "Estimate":
        """From the values that the estimate takes when each unit of a source is left out in turn."""
        shares = {
            source: (v.sum() / len(v) - v) * math.sqrt(1 - 1 / len(v))
            for source, v in left_out.items()
            if len(v)
        }
        return cls(float(value), shares)

    @classmethod
    def ratio(cls, sums: np.ndarray, counts: np.ndarray, source: str) -> "Estimate":
        """The mean of observations that come in independent clusters, from each cluster's sum and count."""
        total, clusters = counts.sum(), np.count_nonzero(counts)
        if clusters < 2:
            return cls(float(sums.sum() / total) if total else math.nan, {source: np.full(len(sums), np.nan)})
        value = sums.sum() / total
        return cls(
            float(value), {source: (sums - value * counts) / total * math.sqrt(clusters / (clusters - 1))}
        )

    @classmethod
    def over_repeats(cls, repeats: "list[Estimate]") -> "Estimate":
        """The mean of estimates from the same rows, dealt into folds afresh each time.

        Its variance is the mean of theirs. They share their rows, so it does not fall with their number.
        """
        noise = {
            source: np.array([each.noise[source] for each in repeats]) / math.sqrt(len(repeats))
            for source in repeats[0].noise
        }
        return cls(sum(each.value for each in repeats) / len(repeats), noise)

    def __reduce__(self) -> tuple[type, tuple]:
        return Estimate, (self.value, self.noise)  # a summary has many, and the default is slow

    @property
    def se(self) -> float:
        return math.sqrt(sum(self._variances()))

    @property
    def degrees_of_freedom(self) -> float:
        """Satterthwaite's approximation."""
        variances = self._variances()
        if not (total := sum(variances)) > 0:
            return math.inf
        units = [int(np.count_nonzero(np.atleast_2d(shares).any(axis=0))) for shares in self.noise.values()]
        return 1 / sum((v / total) ** 2 / max(n - 1, 1) for v, n in zip(variances, units, strict=True))

    def interval(self, comparisons: int = 1) -> tuple[float, float]:
        """A Student interval such that all of `comparisons` hold together 95% of the time (Bonferroni)."""
        from scipy.special import stdtrit

        half = self.se * float(stdtrit(min(self.degrees_of_freedom, 1e6), 1 - 0.025 / comparisons))
        return self.value - half, self.value + half

    def sign(self, comparisons: int = 1) -> int:
        """The significance test: 1 or −1 if the interval lies above or below zero, and otherwise 0."""
        low, high = self.interval(comparisons)
        return 1 if low > 0 else -1 if high < 0 else 0

    def at_least(self, se: float, source: str) -> "Estimate":
        """With its standard error raised to `se`, if it is below, by noise from a source of its own."""
        if not se > self.se:
            return self
        units = max(map(len, self.noise.values()))
        return Estimate(
            self.value, self.noise | {source: np.full(units, math.sqrt((se**2 - self.se**2) / units))}
        )

    def log_abs(self) -> "Estimate":
        return self._linear(math.log(abs(self.value)), 1 / self.value, Estimate(0), 0)

    def __add__(self, other: "Estimate | float") -> "Estimate":
        other = _exact(other)
        return self._linear(self.value + other.value, 1, other, 1)

    def __sub__(self, other: "Estimate | float") -> "Estimate":
        other = _exact(other)
        return self._linear(self.value - other.value, 1, other, -1)

    def __mul__(self, other: "Estimate | float") -> "Estimate":
        other = _exact(other)
        return self._linear(self.value * other.value, other.value, other, self.value)

    def __truediv__(self, other: "Estimate | float") -> "Estimate":
        other = _exact(other)
        if not other.value:
            return UNKNOWN
        return self._linear(
            self.value / other.value, 1 / other.value, other, -self.value / other.value / other.value
        )

    def __neg__(self) -> "Estimate":
        return self * -1

    def _linear(self, value: float, slope: float, other: "Estimate", other_slope: float) -> "Estimate":
        noise = {source: slope * shares for source, shares in self.noise.items()}
        for source, shares in other.noise.items():
            noise[source] = _sum(noise.get(source), other_slope * shares)
        return Estimate(value, noise)

    def _variances(self) -> list[float]:
        return [float(np.vdot(shares, shares)) for shares in self.noise.values()]


UNKNOWN = Estimate(math.nan, {"unknown": np.array([math.nan])})


def _sum(shares: np.ndarray | None, more: np.ndarray) -> np.ndarray:
    """A learner with few replicates has only the first groups of one with many."""
    if shares is None:
        return more
    if max(shares.ndim, more.ndim) > 1 or len(shares) == len(more):
        return shares + more
    short, long = sorted((shares, more), key=len)
    return long + np.pad(short, (0, len(long) - len(short)))


def _exact(value: Estimate | float) -> Estimate:
    return value if isinstance(value, Estimate) else Estimate(value)


class Change(NamedTuple):
    """How one estimate stands to another."""

    sign: int  # 1 or −1 if it is clearly higher or lower, and otherwise 0
    share: float | None  # the difference over the other's value, where that means something

    @classmethod
    def between(cls, new: Estimate, old: Estimate, comparisons: int = 1) -> "Change":
        share = new.value / old.value - 1 if old.value > 0 and new.value >= 0 else None
        return cls((new - old).sign(comparisons), share)
