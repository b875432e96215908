"""All that the fits of one learner on one problem depend on, as plain values."""

from typing import Any, NamedTuple, Self

_LADDER = (10, 12, 15, 20, 25, 30, 40, 50, 75)
GROUPS = 50  # replicate r is summed into group r % GROUPS; standard errors come from the groups


class Resample(NamedTuple):
    replace: bool
    fraction: float

    @classmethod
    def at_g(cls, g: float, replace: bool) -> Self:
        return cls(replace, 1 / (g if replace else g + 1))

    @property
    def g(self) -> float:
        """The slides' common scale for both ways of resampling. Large g means small resamples."""
        return 1 / self.fraction - (0 if self.replace else 1)

    def size(self, rows: int) -> int:
        return round(self.fraction * rows)

    def rounded(self) -> tuple[bool, float, float]:
        """`replace`, `fraction` and `g` as result tables give them."""
        return self.replace, float(f"{self.fraction:.6g}"), float(f"{self.g:.6g}")

    def __str__(self) -> str:
        return f"{100 * self.fraction:.3g}% {'with' if self.replace else 'without'} replacement"


class Problem(NamedTuple):
    """One scenario at one size, or one data table."""

    seed: int
    family: str
    scenario: str
    train_size: int  # 0 for a table, whose size is known only once it is read
    settings: dict[str, Any]  # the keys of the study file that define it

    @property
    def simulated(self) -> bool:
        return "scenario" in self.settings


class Job(NamedTuple):
    problem: Problem
    learner: str
    settings: dict[str, Any]  # the learner's keys
    trees: int
    resamples: tuple[Resample, ...]
    infinite_size: int = 0  # the rows behind estimation bias; simulations only

    @property
    def is_glm(self) -> bool:
        """Whether this is a data study's GLM, the one job that is not bagged."""
        return not self.resamples

    @property
    def is_tree(self) -> bool:
        return "max_depth" in self.settings

    @property
    def own_tree(self) -> bool:
        """Whether the compiled tree does the fitting; scikit-learn's grows the classification trees."""
        return self.is_tree and self.problem.family != "categorical"

    @property
    def featured(self) -> Resample:
        """The resample that figures show when they show one: the nearest to the ordinary bootstrap."""
        return min(self.resamples, key=lambda way: (abs(way.g - 1) / (way.g + 1), not way.replace))

    @property
    def matched(self) -> list[tuple[Resample, Resample]]:
        """The pairs of resamples, with and without replacement, that have the same g."""
        with_g = {way.rounded()[2]: way for way in self.resamples if way.replace}
        without = [way for way in self.resamples if not way.replace]
        return [(with_g[way.rounded()[2]], way) for way in without if way.rounded()[2] in with_g]


def ladder(trees: int) -> list[int]:
    """The bag sizes that are measured: every count up to 10, then wider steps that end at `trees`."""
    steps = {step * 10**power for power in range(4) for step in _LADDER}
    return sorted({count for count in {*range(1, 10), *steps} if count < trees} | {trees})
