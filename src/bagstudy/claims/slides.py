"""The checks of the slides' claims about trees."""

from collections.abc import Iterator
from itertools import pairwise

from bagstudy import wording
from bagstudy.charts.names import figure_name
from bagstudy.claims.comparing import above, case_name, nil
from bagstudy.claims.rule import Check, Comparison, decisive
from bagstudy.job import Resample
from bagstudy.measures.case import Case
from bagstudy.measures.estimate import Estimate


def illustration(study: str, case: Case) -> Iterator[Check]:
    lower = [
        above(case, measure, case.single(), case.bag(), "single − bag")
        for measure in ("squared_bias", "variance")
    ]
    yield Check("S1", case_name(study, case), "direction", lower, figure_name(study, "pointwise"))


def stumps(study: str, case: Case) -> Iterator[Check]:
    yield from _both_experiments(study, case, ("variance", "squared_estimation_bias"))
    name = case_name(study, case)
    distances = [
        nil(
            case,
            "distance",
            case.get(case.bag(way=way), "limit_distance_to_matched"),
            f"between the endless bags at {_g(way)}",
        )
        for _, way in case.job.matched
    ]
    note = "The mean squared distance between the two bags of one sample, less the noise of a finite bag."
    yield Check("S6", name, "equality", distances, figure_name(study, "agreement"), note)
    falls = [
        above(case, "variance", case.bag(way=large), case.bag(way=small), f"{large} − {small}")._replace(
            reason=_variance_gap(case, small, large), step=step
        )
        for large, small, step in _trend(case)
    ]
    yield Check("S9", name, "direction", falls, _figure(study, case))


def friedman_hall(study: str, case: Case, largest: bool) -> Iterator[Check]:
    yield from _both_experiments(
        study, case, ("variance", "squared_estimation_bias", "squared_bias", "excess_error")
    )
    name, figure = case_name(study, case), _figure(study, case)
    lower = [
        above(case, "variance", case.single(), case.bag(way=way), f"single − bag at {way}")
        for way in case.job.resamples
    ]
    yield Check("S10", name, "direction", lower, figure)
    if largest and not case.facts["signal"]:
        rises = [
            above(case, "excess_error", case.bag(way=ways[-1]), case.bag(way=usual), f"{ways[-1]} − {usual}")
            for ways, usual in _series(case)
            if usual != ways[-1]
        ]
        lowest = min(case.job.resamples, key=lambda way: case.get(case.bag(way=way), "excess_error").value)
        yield Check("S11", name, "direction", rises, figure, f"The lowest error measured is at {_g(lowest)}.")


def larger_resamples(cases: list[tuple[str, Case]]) -> Iterator[Check]:
    gains, figures = [], []
    for study, case in cases:
        where = f"({study}, {case.scenario}, n = {case.train_size:,})"
        for ways, usual in _series(case):
            for way in ways[: ways.index(usual)]:
                gains.append(
                    above(
                        case,
                        "excess_error",
                        case.bag(way=usual),
                        case.bag(way=way),
                        f"{usual} − {way} {where}",
                    )
                )
                figures.append(_figure(study, case))
    check = Check("S7", "any scenario", "sometimes", gains, "")
    if gains:
        yield check._replace(
            figure=figures[[gain.label for gain in gains].index(decisive(check, len(gains)).label)]
        )


def _both_experiments(study: str, case: Case, measures: tuple[str, ...]) -> Iterator[Check]:
    name, figure = case_name(study, case), _figure(study, case)
    gaps = [
        nil(
            case,
            measure,
            case.get(case.bag(way=without), measure) - case.get(case.bag(way=replacing), measure),
            f"without − with replacement at {_g(without)}",
            _variance_gap(case, without, replacing) if measure == "variance" else "",
        )
        for replacing, without in case.job.matched
        for measure in measures
    ]
    yield Check("S5", name, "equality", gaps, figure, _largest_gap(case))
    if case.facts["signal"]:
        yield Check("S8", name, "direction", list(_estimation_bias(case)), figure)


def _largest_gap(case: Case) -> str:
    """The margin is a share of the single model's variance; this is the gap as a share of the bags' own."""
    pairs = [[case.get(case.bag(way=way), "variance") for way in pair] for pair in case.job.matched]
    shares = [abs((without / replacing).value - 1) for replacing, without in pairs]
    return (
        f"The measured variances of matched bags differ by up to {wording.percent(max(shares, default=0))}."
    )


def _estimation_bias(case: Case) -> Iterator[Comparison]:
    measure = "squared_estimation_bias"
    for ways, usual in _series(case):
        for way in ways:
            raised = above(case, measure, case.bag(way=way), case.single(), f"bag at {way} − single")
            yield raised._replace(step=way != usual)
    for large, small, step in _trend(case):
        yield above(case, measure, case.bag(way=small), case.bag(way=large), f"{small} − {large}")._replace(
            step=step
        )


def _figure(study: str, case: Case) -> str:
    return figure_name(study, "resamples", case.scenario, case.train_size)


def _g(way: Resample) -> str:
    return f"g = {way.g:.3g}"


def _series(case: Case) -> Iterator[tuple[list[Resample], Resample]]:
    """Each way's resamples from large to small, and the one of them that is nearest to g = 1."""
    for replace in (True, False):
        if ways := sorted(
            (way for way in case.job.resamples if way.replace == replace), key=lambda way: way.g
        ):
            yield ways, min(ways, key=lambda way: abs(way.g - 1))


def _trend(case: Case) -> Iterator[tuple[Resample, Resample, bool]]:
    """A larger and a smaller resample: the two ends of each way's series, and then each step between."""
    for ways, _ in _series(case):
        if len(ways) > 1:
            yield ways[0], ways[-1], False
        if len(ways) > 2:
            yield from ((large, small, True) for large, small in pairwise(ways))


def _variance_gap(case: Case, one: Resample, other: Resample) -> str:
    """Whether two bags differ in variance because they are finite, or would with any number of trees."""

    def gap(measure: str) -> Estimate:
        return case.get(case.member(way=one), measure) - case.get(case.member(way=other), measure)

    lasting, passing = gap("between_variance"), gap("within_variance") / case.job.trees
    whole = (lasting + passing).value
    if abs(passing.value) > abs(lasting.value):
        part, cause = (
            passing,
            f"is the noise of averaging only {case.job.trees} trees, which more trees would remove",
        )
    else:
        part, cause = lasting, "lies between training sets, so more trees would not close it"
    return (
        f"{wording.percent(part.value / whole) if abs(part.value) < abs(whole) else 'all'} of the gap {cause}"
    )
