"""The figures of the Detra note's chapter."""

from collections.abc import Iterator

import polars as pl

from bagstudy.bagging import bag_sizes
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.estimate import Estimate
from bagstudy.report.charts import captions, error_charts, fit_charts
from bagstudy.report.charts.axes import Axis, spanning
from bagstudy.report.charts.error_charts import against_trees, trees_axis
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.names import figure_name
from bagstudy.report.charts.panels import Point, frame, lines


def figure_3_1(study: str, case: SimulatedCase) -> Figure:
    learner, most = case.learner, min(10, case.bagging.trees)
    loss = f"Mean {case.family.loss_name}"
    paired: list[Point] = [
        ("single", None, Estimate(0)),
        ("member", None, case.get(case.member(), "validation_error_vs_single")),
    ]
    paired += [
        ("bagged", b, case.get(case.bag(trees=b), "validation_error_vs_single")) for b in bag_sizes(most)
    ]
    further = [
        *against_trees(case, learner, "excess_error"),
        ("endless", None, case.get(case.member(), "limit_excess_error")),
    ]
    estimated, exact = (
        frame(against_trees(case, learner, m, most)) for m in ("validation_error", "generalization_error")
    )
    y = spanning(pl.concat([estimated, exact]), loss)
    panels = [
        lines(estimated, "Estimated on validation sets", trees_axis(most), y),
        lines(exact, "Exact over the population", trees_axis(most), y),
        lines(
            frame(paired),
            "Validation sets, paired with the single tree",
            trees_axis(most),
            Axis("Difference"),
        ),
        lines(
            frame(further),
            "Beyond the note's range",
            trees_axis(case.bagging.trees),
            Axis("Excess error", zero=True),
        ),
    ]
    caption = captions.join(
        "The note's Figure 3.1. The first panel's bands are wide because validation sets differ from each "
        "other;",
        "all models share them, so the paired differences are far more precise.",
        captions.settings(case),
        captions.BANDS,
    )
    return Figure(
        figure_name(study, "trees"), "Generalization error against the number of trees", caption, panels
    )


def detra_example(study: str, cases: list[SimulatedCase]) -> Iterator[Figure]:
    case = cases[0]
    yield error_charts.error_parts(figure_name(study, "errors"), case, "The note's (2.16) and section 2.2.")
    source = "The note's (3.5), (3.9) and (3.15), on the squared scale."
    yield error_charts.variance_parts(
        figure_name(study, "variance"), case, fit_charts.rho_panel(case), source
    )
    yield figure_3_1(study, case)
    yield error_charts.error_by_learner(
        study, [case], "The note's claim about the best single tree, by depth."
    )
    yield fit_charts.smoothing(figure_name(study, "fit"), case, "The smoothing of the note's chapter 4.")
    yield fit_charts.explorer(study, case)


def learner_comparison(study: str, cases: list[SimulatedCase]) -> Iterator[Figure]:
    yield error_charts.error_by_learner(
        study, cases, "The remark on procedures of high variance in the note's chapter 4."
    )
