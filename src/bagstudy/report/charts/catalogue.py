"""Which figures a user's study gets."""

from collections.abc import Callable, Iterator
from typing import Any

from bagstudy.measures.case import Case, SimulatedCase, TableCase
from bagstudy.report.charts import error_charts, fit_charts, table_charts
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.names import figure_name

MOST_PANELS = 12  # beyond these, a large study's results are in its tables only
MOST_DETAILED = 3


def _simulated(study: str, cases: list[SimulatedCase]) -> Iterator[Figure]:
    first = cases[0]
    yield error_charts.error_by_trees(study, cases, MOST_PANELS)
    if len(first.learners) > 1:
        yield error_charts.error_by_learner(study, cases[:MOST_PANELS])
    if len(first.bagging.resamples) > 1:
        pairs = [(case, learner) for case in cases for learner in case.learners]
        for case, learner in pairs[:MOST_PANELS]:
            yield error_charts.error_by_resample(study, case, learner)
    if first.bagging.matched and first.bagging.trees > 1:
        yield fit_charts.agreement(study, cases[:MOST_PANELS])
    yield fit_charts.explorer(study, first)
    for case in cases[:MOST_DETAILED]:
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
