"""What bagging does in a simulated case, and whether that is clear of the noise."""

import math
from typing import NamedTuple

from bagstudy.measures.case import Case, SimulatedCase
from bagstudy.measures.estimate import Change, Estimate
from bagstudy.measures.models import CONSTANT, Model


class Effect(NamedTuple):
    """A bag's excess error against a single model's, or any model's against another's.

    Its interval allows for so many `comparisons`.
    """

    case: Case
    bag: Model
    single: Model
    comparisons: int

    @property
    def errors(self) -> tuple[Estimate, Estimate]:
        """The bag's and the single model's."""
        return self.case.get(self.bag, "excess_error"), self.case.get(self.single, "excess_error")

    @property
    def change(self) -> Change:
        return Change.between(*self.errors, self.comparisons)

    @property
    def against_constant(self) -> Change:
        """The bag's excess error against that of the constant model, which predicts its sample's mean."""
        return Change.between(self.errors[0], self.case.get(CONSTANT, "excess_error"), self.comparisons)

    @property
    def is_idle(self) -> bool:
        """Whether bagging lowers the error, and still does not clearly beat the constant."""
        return self.change.sign < 0 <= self.against_constant.sign

    @property
    def reach(self) -> float:
        """How many standard errors from zero the difference must lie to be clear."""
        difference = self.errors[0] - self.errors[1]
        return (difference.interval(self.comparisons)[1] - difference.value) / (difference.se or math.nan)

    @property
    def relative_interval(self) -> tuple[float, float] | None:
        """Of `relative`, if it has a bounded one. It leaves out zero just where `change` is clear.

        By Fieller's method, it holds each r for which the difference less r × the other's error could be 0.
        """
        difference, other = self.errors[0] - self.errors[1], self.errors[1]
        if not difference.se > 0:
            return None
        t = self.reach
        covariance = (self.errors[0].se ** 2 - difference.se**2 - other.se**2) / 2
        a, c = (each.value**2 - (t * each.se) ** 2 for each in (other, difference))
        b = difference.value * other.value - t**2 * covariance
        if not a > 0:
            return None
        reach = max(b * b - a * c, 0) ** 0.5
        return max((b - reach) / a, -1), (b + reach) / a

    @property
    def relative(self) -> Estimate:
        bagged, single = self.errors
        return bagged / single - 1


def effects(cases: list[Case]) -> list[Effect]:
    """For each case and learner, with the bootstrap or the resample nearest to it."""
    pairs = [(case, learner.name) for case in cases for learner in case.learners]
    return [Effect(case, case.bag(name), case.single(name), len(pairs)) for case, name in pairs]


def lowest(case: Case, models: list[Model]) -> Model:
    return min(models, key=lambda model: case.get(model, "excess_error").value)


def best_resample(case: Case, learner: str) -> Effect:
    """The interval allows for having picked the lowest of all."""
    bags = [case.bag(learner, resample) for resample in case.bagging.resamples]
    return Effect(case, lowest(case, bags), case.single(learner), len(bags) * len(case.learners))


def best_against_best(case: SimulatedCase) -> Effect:
    """The lowest bag against the lowest single model, allowing for both picks."""
    singles = [case.single(learner.name) for learner in (*case.learners, *case.unbagged)]
    bags = [case.bag(each.name, resample) for each in case.learners for resample in case.bagging.resamples]
    return Effect(case, lowest(case, bags), lowest(case, singles), len(singles) * len(bags))
