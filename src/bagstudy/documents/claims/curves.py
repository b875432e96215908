"""A case's bags as curves against the resample size."""

from collections.abc import Iterator
from itertools import pairwise

from bagstudy.bagging import Resample
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import OF_ENDLESS_BAG
from bagstudy.report import wording

ENDLESS = "for the endless bag"


def readings(case: SimulatedCase, measure: str) -> dict[str, dict[Resample, Estimate]]:
    """A measure at each resample: of the bags as they were fitted, and of their endless bags."""
    resamples = case.bagging.resamples
    return {
        f"with {case.bagging.trees} trees": {r: case.get(case.bag(resample=r), measure) for r in resamples},
        ENDLESS: {r: case.get(case.member(resample=r), OF_ENDLESS_BAG[measure]) for r in resamples},
    }


def series(case: SimulatedCase) -> Iterator[tuple[list[Resample], Resample]]:
    """With replacement and then without: the resamples from large to small, and the one nearest to g = 1."""
    for replace in (True, False):
        if resamples := sorted(
            (resample for resample in case.bagging.resamples if resample.replace == replace),
            key=lambda resample: resample.g,
        ):
            yield resamples, min(resamples, key=lambda resample: abs(resample.g - 1))


def trend(case: SimulatedCase) -> Iterator[tuple[Resample, Resample, bool]]:
    """A larger and a smaller resample: the two ends of each series, and then each step between."""
    for resamples, _ in series(case):
        if len(resamples) > 1:
            yield resamples[0], resamples[-1], False
        if len(resamples) > 2:
            yield from ((large, small, True) for large, small in pairwise(resamples))


def variance_gap(case: SimulatedCase, one: Resample, other: Resample) -> str:
    """Whether two bags differ in variance because they are finite, or would with any number of trees."""

    def gap(measure: str) -> float:
        of_one, of_other = (case.get(case.member(resample=r), measure).value for r in (one, other))
        return of_one - of_other

    lasting, passing = gap("between_variance"), gap("within_variance") / case.bagging.trees
    part, cause = lasting, "lies between training sets, so more trees would not close it"
    if abs(passing) > abs(lasting):
        part = passing
        cause = f"is the noise of averaging only {case.bagging.trees} trees, which more trees would remove"
    whole = lasting + passing
    return f"{wording.percent(part / whole) if abs(part) < abs(whole) else 'All'} of this gap {cause}."
