"""The figure that sums up all the simulated studies of a run."""

from bagstudy.measures.case import Case
from bagstudy.measures.estimate import Estimate
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.panels import Point, dots, frame

MOST_ROWS = 30


def overview(studies: dict[str, list[Case]]) -> Figure:
    points: list[Point] = [("single", None, Estimate(1))]
    for study, cases in studies.items():
        for case in cases:
            for learner in (
                sorted(case.learners, key=lambda learner: learner.name)
                if len(cases) == 1
                else case.learners[:1]
            ):
                sizes = len({other.train_size for other in cases}) > 1
                name = (
                    learner.name if len(cases) == 1 else f"{case.scenario}{f', {case.train_size:,}' * sizes}"
                )
                for model in (case.member(learner.name), case.bag(learner.name)):
                    points += [(model.kind, f"{study}: {name}", case.get(model, "excess_error_over_single"))]
    axis = Axis("Excess error, as a share of the single model's", zero=True, format=".0%")
    caption = captions.join(
        "The expected loss above the true model's, for one member and for the whole bag, with the ordinary",
        "bootstrap or the resample nearest to it. A dot left of the line beats the single model.",
        captions.BANDS,
    )
    return Figure(
        "overview",
        "What bagging does to the error",
        caption,
        [dots(frame(points[: 1 + 2 * MOST_ROWS]), "", axis)],
    )
