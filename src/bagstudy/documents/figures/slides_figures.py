"""The figures of the slides' experiments."""

from collections.abc import Iterator

from bagstudy.measures.case import SimulatedCase
from bagstudy.report.charts import error_charts, fit_charts
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.names import figure_name


def illustration(study: str, cases: list[SimulatedCase]) -> Iterator[Figure]:
    case, source = cases[0], "The slides' illustration."
    yield fit_charts.one_sample(study, case, source)
    yield fit_charts.more_samples(study, case, source)
    yield fit_charts.pointwise(figure_name(study, "pointwise"), case, source)
    yield error_charts.error_parts(
        figure_name(study, "errors"), case, "The note's (2.14), on the slides' illustration."
    )
    yield error_charts.error_by_trees(study, [case], 1)


def stumps(study: str, cases: list[SimulatedCase]) -> Iterator[Figure]:
    for number, case in enumerate(cases, start=1):
        yield error_charts.error_by_resample(
            study, case, case.learner, True, f"The slides' stump experiment, scenario {number}."
        )
    if cases[0].bagging.matched:
        yield fit_charts.both_ways(
            study, cases[-1], "What the slides' conclusion says of individual training samples."
        )
        yield fit_charts.agreement(study, cases, by_alpha=True)
    yield fit_charts.explorer(study, cases[-1])


def friedman_hall(study: str, cases: list[SimulatedCase]) -> Iterator[Figure]:
    scenarios = list(dict.fromkeys(case.scenario for case in cases))
    for case in sorted(cases, key=lambda case: case.train_size):
        source = f"The slides' Friedman and Hall experiment, scenario {scenarios.index(case.scenario) + 1}."
        yield error_charts.error_by_resample(study, case, case.learner, source=source)
