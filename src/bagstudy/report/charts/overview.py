"""The figure that sums up all the simulated studies of a run."""

from bagstudy.measures.case import Case
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CONSTANT
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis, spanning
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.panels import Point, dots, frame

MOST_ROWS = 30
OverviewRow = tuple[str, Case, str]  # what readers call it, a case, and the name of one of its learners


def overview(studies: dict[str, list[Case]]) -> Figure:
    rows = [
        (f"{study}: {learner.name}, {captions.place(case)}", case, learner.name)
        for study, cases in studies.items()
        for case in cases
        for learner in (case.learners if len(cases) == 1 else case.learners[:1])
    ]
    return overview_of({"": rows[:MOST_ROWS]})


def overview_of(groups: dict[str, list[OverviewRow]]) -> Figure:
    """A panel for each group of settings."""
    tables = {
        title: frame([("single", None, Estimate(1)), *(point for row in rows for point in _points(*row))])
        for title, rows in groups.items()
        if rows
    }
    high = max((spanning(rows).domain or (0, 1))[1] for rows in tables.values())
    axis = Axis("Excess error, as a share of the single model's", format=".0%", domain=(-0.01 * high, high))
    caption = captions.join(
        "A dot left of the line beats the single model. The bags use the ordinary bootstrap, or the resample",
        "nearest to it. The constant model predicts its training set's mean, and is shown wherever",
        "it beats the single model or the bag.",
        captions.BANDS,
    )
    panels = [dots(rows, title, axis, "Setting") for title, rows in tables.items()]
    return Figure("overview", "What bagging does to the error", caption, panels, columns=1)


def _points(name: str, case: Case, learner: str) -> list[Point]:
    bag = case.get(case.bag(learner), "excess_error_over_single")
    constant = case.get(CONSTANT, "excess_error") / case.get(case.single(learner), "excess_error")
    points: list[Point] = [("bagged", name, bag), ("constant", name, constant)]
    return points if constant.value < max(1, bag.value) else points[:1]
