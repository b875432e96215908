"""Which figures a user's study gets."""

from collections.abc import Callable, Iterator
from typing import Any

from bagstudy.learners.learner import Learner
from bagstudy.measures import contests
from bagstudy.measures.case import Case, SimulatedCase, TableCase
from bagstudy.report.charts import error_charts, fit_charts, sweep_charts, table_charts
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.names import figure_name
from bagstudy.study.sweeps import Swept

MOST_PANELS = 12  # beyond these, a large study's results are in its tables only
MOST_SWEEPS = 8
MOST_DETAILED = 3


def _simulated(study: str, cases: list[SimulatedCase]) -> Iterator[Figure]:
    first = cases[0]
    binary = [case for case in cases if case.family.is_probability]
    if binary:
        yield sweep_charts.votes(study, binary[:MOST_PANELS])
    sweeps = [*contests.of_scenarios(cases), *(each for case in cases for each in contests.of_learners(case))]
    for number, sweep in enumerate(sweeps[:MOST_SWEEPS], start=1):
        yield sweep_charts.along(figure_name(study, "sweep", number), sweep)
    if len({id(case) for sweep in sweeps for case in sweep.cases.values()}) < len(cases):
        yield sweep_charts.standings(study, cases[:MOST_PANELS])
    yield error_charts.error_by_trees(study, cases, MOST_PANELS // 2)
    if len(first.bagging.resamples) > 1:
        pairs: dict[tuple, tuple[SimulatedCase, Learner]] = {}  # the first of each sweep
        for case in cases:
            for learner in case.learners:
                bases = Swept.of(case.scenario).base, Swept.of(learner.name).base
                pairs.setdefault((*bases, case.train_size), (case, learner))
        for case, learner in list(pairs.values())[:MOST_PANELS]:
            yield error_charts.error_by_resample(study, case, learner)
    if first.bagging.matched and first.bagging.trees > 1:
        yield fit_charts.agreement(study, cases[:MOST_PANELS])
    yield fit_charts.explorer(study, first)
    # Of a sweep, only the first scenario is drawn in detail.
    detailed = {(Swept.of(case.scenario).base, case.train_size): case for case in reversed(cases)}
    for case in list(reversed(detailed.values()))[:MOST_DETAILED]:
        place = (case.scenario, case.train_size)
        yield error_charts.error_parts(figure_name(study, "errors", *place), case)
        yield fit_charts.pointwise(figure_name(study, "pointwise", *place), case)
        if first.bagging.trees > 1:
            yield error_charts.variance_parts(
                figure_name(study, "variance", *place), case, fit_charts.rho_panel(case)
            )


BY_CASE: dict[type[Case], Callable[[str, list[Any]], Iterator[Figure]]] = {
    SimulatedCase: _simulated,
    TableCase: table_charts.figures,
}
