"""Which bags a study builds: the sizes of their resamples, and their numbers of trees."""

from typing import NamedTuple, Self

_STEPS = (10, 12, 15, 20, 25, 30, 40, 50, 75)


class Resample(NamedTuple):
    """A resampling scheme: with or without replacement, and a resample's size over the training set's."""

    replace: bool
    fraction: float

    @classmethod
    def at_g(cls, g: float, replace: bool) -> Self:
        return cls(replace, 1 / (g if replace else g + 1))

    @property
    def g(self) -> float:
        """Buja and Stuetzle's common scale for both kinds of resampling. Large g means small resamples."""
        return 1 / self.fraction - (0 if self.replace else 1)

    def size(self, rows: int) -> int:
        return round(self.fraction * rows)

    def rounded(self) -> tuple[bool, float, float]:
        """`replace`, `fraction` and `g` as result tables give them."""
        return self.replace, float(f"{self.fraction:.6g}"), float(f"{self.g:.6g}")

    def __str__(self) -> str:
        return f"{100 * self.fraction:.3g}% {'with' if self.replace else 'without'} replacement"


class Bagging(NamedTuple):
    trees: int
    resamples: tuple[Resample, ...]

    @property
    def featured(self) -> Resample:
        """The resample that figures show when they show one: the nearest to the ordinary bootstrap."""
        return min(self.resamples, key=lambda each: (abs(each.g - 1) / (each.g + 1), not each.replace))

    @property
    def matched(self) -> list[tuple[Resample, Resample]]:
        """The pairs of resamples, with and without replacement, that have the same g."""
        with_g = {each.rounded()[2]: each for each in self.resamples if each.replace}
        without = [each for each in self.resamples if not each.replace]
        return [(with_g[each.rounded()[2]], each) for each in without if each.rounded()[2] in with_g]


NO_BAGS = Bagging(1, ())


def bag_sizes(trees: int) -> list[int]:
    """The numbers of trees that are measured: every count up to 10, then wider steps that end at `trees`."""
    steps = {step * 10**power for power in range(4) for step in _STEPS}
    return sorted({count for count in {*range(1, 10), *steps} if count < trees} | {trees})
