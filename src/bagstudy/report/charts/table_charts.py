"""Figures of a data study."""

from collections.abc import Iterator

import polars as pl

from bagstudy.bagging import bag_sizes
from bagstudy.learners.learner import Learner
from bagstudy.measures.case import TableCase
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CHOSEN_BAG, GLM, Model
from bagstudy.report import wording
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis
from bagstudy.report.charts.error_charts import g_axis, resample_series, trees_axis
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.names import figure_name
from bagstudy.report.charts.panels import Point, dots, frame, lines
from bagstudy.report.charts.tree_chart import tree_outline

MOST_LEARNERS = 8
NEARLY_ALL = 0.95  # out-of-bag error is drawn once it covers this share of the rows


def figures(study: str, cases: list[TableCase]) -> Iterator[Figure]:
    makers = [_comparison, _trees, _resamples, _stability, _calibration, _features, tree_outline]
    for figure in filter(None, (make(cases[0]) for make in makers)):
        yield figure._replace(name=figure_name(study, figure.name))


def _comparison(case: TableCase) -> Figure:
    measure = "validation_error_vs_chosen_single"
    points: list[Point] = [
        ("single", None, Estimate(0)),
        ("bagged", "best bag", case.get(CHOSEN_BAG, measure)),
    ]
    points += [("glm", "GLM", case.get(GLM, measure))]
    for learner in case.learners:
        points += [
            (model.kind, learner.name, case.get(model, measure))
            for model in (case.single(learner.name), case.bag(learner.name))
        ]
    axis = Axis(f"Held-out {case.family.loss_name}, less the best single model's")
    caption = captions.join(
        "Paired differences from the best single model, which is the line; further left is better.",
        f"Each learner's bag has {case.bagging.trees} members, drawing {case.bagging.featured}.",
        "Bars span ±2 standard errors.",
    )
    return Figure(
        "comparison", "Each model against the best single one", caption, [dots(frame(points), "", axis)]
    )


def _paired(case: TableCase, model: Model) -> Estimate:
    """The model's error, with the standard error of its difference from its single model."""
    return (
        case.get(model, "validation_error_vs_single")
        + case.get(case.single(model.learner), "validation_error").value
    )


def _level(case: TableCase, learner: Learner) -> Point:
    return "single", None, Estimate(case.get(case.single(learner.name), "validation_error").value)


def _trees(case: TableCase) -> Figure:
    panels = []
    for learner in case.learners[:MOST_LEARNERS]:
        bags = [case.bag(learner.name, trees=b) for b in bag_sizes(case.bagging.trees)]
        points = [_level(case, learner), *(("bagged", bag.trees, _paired(case, bag)) for bag in bags)]
        points += [
            ("out_of_bag", trees, Estimate(case.get(bag, "out_of_bag_error").value))
            for bag in bags
            if (trees := case.get(bag, "out_of_bag_trees").value) >= 1
            and (bag is bags[-1] or 1 - case.get(bag, "share_never_out_of_bag").value >= NEARLY_ALL)
        ]
        panels += [
            lines(
                frame(points),
                learner.name,
                trees_axis(case.bagging.trees),
                Axis(case.family.loss_name.capitalize()),
            )
        ]
    caption = captions.join(
        f"Held-out error of bags that draw {case.bagging.featured}; bands span ±2 standard errors of the "
        "difference from the single model.",
        "Out-of-bag error is measured on the training rows, and stands at the number of trees that a row "
        "gets on average.",
        "It is drawn for the whole bag, and for smaller ones that leave out at least "
        f"{wording.percent(NEARLY_ALL)} of the rows at some time.",
    )
    return Figure("trees", "Error against the number of trees", caption, panels)


def _resamples(case: TableCase) -> Figure | None:
    if len(case.bagging.resamples) == 1:
        return None
    panels = []
    for learner in case.learners[:MOST_LEARNERS]:
        points = [
            _level(case, learner),
            *(
                (resample_series(w), w.g, _paired(case, case.bag(learner.name, w)))
                for w in case.bagging.resamples
            ),
        ]
        panels += [
            lines(
                frame(points),
                learner.name,
                g_axis(case.bagging.resamples),
                Axis(case.family.loss_name.capitalize()),
            )
        ]
    caption = (
        f"Held-out error of bags of {case.bagging.trees}. "
        "A resample has n/g rows with replacement, and n/(g + 1) without. "
        "Bands span ±2 standard errors of the difference from the single model."
    )
    return Figure("resamples", "Error against the resample size", caption, panels)


def _stability(case: TableCase) -> Figure:
    classes = case.family.has_classes
    points = [
        (model.kind, learner.name, case.get(model, "refit_shift"))
        for learner in case.learners
        for model in (case.single(learner.name), case.bag(learner.name))
    ]
    average = (
        Axis("Share of rows whose class changes", zero=True, format=".0%")
        if classes
        else Axis("Mean absolute change", zero=True)
    )
    panels = [dots(frame(points), "Each learner", average)]
    if case.diagnostics.shifts is not None:
        rows = case.diagnostics.shifts.rename({"model": "series"})
        panels += [
            lines(
                rows,
                "The best single model and the best bag",
                Axis("Share of rows that move less", format=".0%"),
                Axis("Absolute change", zero=True),
            )
        ]
    caption = (
        f"How a held-out row's predicted {captions.unit(case)} changes when the model is refitted "
        "without a fifth of its training rows."
    )
    return Figure("stability", "How far a prediction moves between refits", caption, panels)


def _calibration(case: TableCase) -> Figure | None:
    if case.diagnostics.classes is not None:
        rows = case.diagnostics.classes.rename({"model": "series", "level": "x"})
        caption = (
            "The share of held-out rows in each class, and the share that each model puts there. "
            f"{captions.BANDS}"
        )
        return Figure(
            "calibration",
            "Actual against predicted classes",
            caption,
            [dots(rows, "", Axis("Share of rows", zero=True, format=".0%"))],
        )
    if case.diagnostics.bands is None or case.diagnostics.lift is None:
        return None
    bands, lift = (
        rows.rename({"model": "series"}) for rows in (case.diagnostics.bands, case.diagnostics.lift)
    )

    def diagonal(series: str, rows: pl.DataFrame) -> pl.DataFrame:
        ends = [rows["x"].min(), rows["x"].max()]
        return pl.concat(
            [pl.DataFrame({"series": series, "x": ends, "estimate": ends}), rows], how="diagonal"
        )

    panels = [
        lines(
            diagonal("equal", bands),
            "By band of prediction",
            Axis(f"Expected {captions.unit(case)}"),
            Axis("Actual"),
            260,
        ),
        lines(
            diagonal("equal", lift),
            "Lift",
            Axis("Share of exposure, lowest prediction first", format=".0%"),
            Axis("Share of the response", format=".0%"),
            260,
        ),
    ]
    caption = captions.join(
        "Held-out rows, for the GLM, the best single model and the best bag. In tenths by prediction, a "
        "well calibrated model",
        "follows the diagonal. In the lift chart, a model that ranks rows better sags further below it; "
        "the Gini is twice the area between.",
        captions.BANDS,
    )
    return Figure("calibration", "Calibration and lift", caption, panels)


def _features(case: TableCase) -> Figure | None:
    if case.diagnostics.features is None:
        return None
    parts = case.diagnostics.features.rename({"model": "series", "level": "x"}).partition_by("feature")
    panels = [lines(rows.drop("feature"), rows[0, "feature"], Axis(None), Axis(None), 150) for rows in parts]
    what = "share of the most frequent class" if case.family.has_classes else captions.unit(case)
    caption = captions.join(
        f"Actual and expected {what} in held-out rows, for the GLM, the best single model and the best bag.",
        "A number is cut into bands, each named by its mean. Bars span ±2 standard errors of the actual "
        "value.",
    )
    return Figure("features", "Actual against expected, by feature", caption, panels)
