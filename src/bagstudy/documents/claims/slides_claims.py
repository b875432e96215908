"""The checks of the slides' claims about trees."""

from collections.abc import Iterator
from itertools import pairwise

from bagstudy.bagging import Resample
from bagstudy.documents.claims.comparing import above, case_name, nil
from bagstudy.documents.claims.verdicts import Check, Comparison, decisive
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.estimate import Estimate
from bagstudy.report import wording
from bagstudy.report.charts.names import figure_name


def illustration(study: str, case: SimulatedCase) -> Iterator[Check]:
    lower = [
        above(case, measure, case.single(), case.bag(), "single − bag")
        for measure in ("squared_bias", "variance")
    ]
    yield Check("S1", case_name(study, case), "direction", lower, figure_name(study, "pointwise"))


def stumps(study: str, case: SimulatedCase) -> Iterator[Check]:
    yield from _both_experiments(study, case, ("variance", "squared_estimation_bias"))
    name = case_name(study, case)
    distances = [
        nil(
            case,
            "distance",
            case.get(case.bag(resample=resample), "limit_distance_to_matched"),
            f"between the endless bags at {_g(resample)}",
        )
        for _, resample in case.bagging.matched
    ]
    note = "The mean squared distance between the two bags of one sample, less the noise of a finite bag."
    yield Check("S6", name, "equality", distances, figure_name(study, "agreement"), note)
    falls = [
        above(
            case, "variance", case.bag(resample=large), case.bag(resample=small), f"{large} − {small}"
        )._replace(reason=_variance_gap(case, small, large), step=step)
        for large, small, step in _trend(case)
    ]
    yield Check("S9", name, "direction", falls, _figure(study, case))


def friedman_hall(study: str, case: SimulatedCase, largest: bool) -> Iterator[Check]:
    yield from _both_experiments(
        study, case, ("variance", "squared_estimation_bias", "squared_bias", "excess_error")
    )
    name, figure = case_name(study, case), _figure(study, case)
    lower = [
        above(case, "variance", case.single(), case.bag(resample=resample), f"single − bag at {resample}")
        for resample in case.bagging.resamples
    ]
    yield Check("S10", name, "direction", lower, figure)
    if largest and not case.has_signal:
        rises = [
            above(
                case,
                "excess_error",
                case.bag(resample=resamples[-1]),
                case.bag(resample=usual),
                f"{resamples[-1]} − {usual}",
            )
            for resamples, usual in _series(case)
            if usual != resamples[-1]
        ]
        lowest = min(
            case.bagging.resamples,
            key=lambda resample: case.get(case.bag(resample=resample), "excess_error").value,
        )
        yield Check("S11", name, "direction", rises, figure, f"The lowest error measured is at {_g(lowest)}.")


def larger_resamples(cases: list[tuple[str, SimulatedCase]]) -> Iterator[Check]:
    gains, figures = [], []
    for study, case in cases:
        where = f"({study}, {case.scenario}, n = {case.train_size:,})"
        for resamples, usual in _series(case):
            for resample in resamples[: resamples.index(usual)]:
                gains.append(
                    above(
                        case,
                        "excess_error",
                        case.bag(resample=usual),
                        case.bag(resample=resample),
                        f"{usual} − {resample} {where}",
                    )
                )
                figures.append(_figure(study, case))
    check = Check("S7", "any scenario", "sometimes", gains, "")
    if gains:
        yield check._replace(
            figure=figures[[gain.label for gain in gains].index(decisive(check, len(gains)).label)]
        )


def _both_experiments(study: str, case: SimulatedCase, measures: tuple[str, ...]) -> Iterator[Check]:
    name, figure = case_name(study, case), _figure(study, case)
    gaps = [
        nil(
            case,
            measure,
            case.get(case.bag(resample=without), measure) - case.get(case.bag(resample=replacing), measure),
            f"without − with replacement at {_g(without)}",
            _variance_gap(case, without, replacing) if measure == "variance" else "",
        )
        for replacing, without in case.bagging.matched
        for measure in measures
    ]
    yield Check("S5", name, "equality", gaps, figure, _largest_gap(case))
    if case.has_signal:
        yield Check("S8", name, "direction", list(_estimation_bias(case)), figure)


def _largest_gap(case: SimulatedCase) -> str:
    """The margin is a share of the single model's variance; this is the gap as a share of the bags' own."""
    pairs = [
        [case.get(case.bag(resample=resample), "variance") for resample in pair]
        for pair in case.bagging.matched
    ]
    shares = [abs((without / replacing).value - 1) for replacing, without in pairs]
    return (
        f"The measured variances of matched bags differ by up to {wording.percent(max(shares, default=0))}."
    )


def _estimation_bias(case: SimulatedCase) -> Iterator[Comparison]:
    measure = "squared_estimation_bias"
    for resamples, usual in _series(case):
        for resample in resamples:
            raised = above(
                case, measure, case.bag(resample=resample), case.single(), f"bag at {resample} − single"
            )
            yield raised._replace(step=resample != usual)
    for large, small, step in _trend(case):
        yield above(
            case, measure, case.bag(resample=small), case.bag(resample=large), f"{small} − {large}"
        )._replace(step=step)


def _figure(study: str, case: SimulatedCase) -> str:
    return figure_name(study, "resamples", case.scenario, case.train_size)


def _g(resample: Resample) -> str:
    return f"g = {resample.g:.3g}"


def _series(case: SimulatedCase) -> Iterator[tuple[list[Resample], Resample]]:
    """With replacement and then without: the resamples from large to small, and the one nearest to g = 1."""
    for replace in (True, False):
        if resamples := sorted(
            (resample for resample in case.bagging.resamples if resample.replace == replace),
            key=lambda resample: resample.g,
        ):
            yield resamples, min(resamples, key=lambda resample: abs(resample.g - 1))


def _trend(case: SimulatedCase) -> Iterator[tuple[Resample, Resample, bool]]:
    """A larger and a smaller resample: the two ends of each series, and then each step between."""
    for resamples, _ in _series(case):
        if len(resamples) > 1:
            yield resamples[0], resamples[-1], False
        if len(resamples) > 2:
            yield from ((large, small, True) for large, small in pairwise(resamples))


def _variance_gap(case: SimulatedCase, one: Resample, other: Resample) -> str:
    """Whether two bags differ in variance because they are finite, or would with any number of trees."""

    def gap(measure: str) -> Estimate:
        return case.get(case.member(resample=one), measure) - case.get(case.member(resample=other), measure)

    lasting, passing = gap("between_variance"), gap("within_variance") / case.bagging.trees
    whole = (lasting + passing).value
    if abs(passing.value) > abs(lasting.value):
        part, cause = (
            passing,
            f"is the noise of averaging only {case.bagging.trees} trees, which more trees would remove",
        )
    else:
        part, cause = lasting, "lies between training sets, so more trees would not close it"
    return (
        f"{wording.percent(part.value / whole) if abs(part.value) < abs(whole) else 'all'} of the gap {cause}"
    )
