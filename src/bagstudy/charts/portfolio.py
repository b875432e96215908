"""Figures of a data study."""

from collections.abc import Iterator

import polars as pl

from bagstudy import wording
from bagstudy.charts import captions
from bagstudy.charts.axes import Axis
from bagstudy.charts.errors import g_axis, trees_axis, way_series
from bagstudy.charts.figure import Figure
from bagstudy.charts.names import figure_name
from bagstudy.charts.outline import tree_outline
from bagstudy.charts.panels import Point, dots, frame, lines
from bagstudy.job import Job, ladder
from bagstudy.measures.case import Case
from bagstudy.measures.estimate import CHOSEN_BAG, GLM, Estimate, Model

MOST_LEARNERS = 8
NEARLY_ALL = 0.95  # out-of-bag error is drawn once it covers this share of the rows


def figures(study: str, case: Case) -> Iterator[Figure]:
    makers = [_comparison, _trees, _resamples, _stability, _calibration, _features, tree_outline]
    for figure in filter(None, (make(case) for make in makers)):
        yield figure._replace(name=figure_name(study, figure.name))


def _comparison(case: Case) -> Figure:
    measure = "validation_error_vs_chosen_single"
    points: list[Point] = [
        ("single", None, Estimate(0)),
        ("bagged", "best bag", case.get(CHOSEN_BAG, measure)),
    ]
    points += [("glm", "GLM", case.get(GLM, measure))]
    for job in case.jobs:
        points += [
            (model.kind, job.learner, case.get(model, measure))
            for model in (case.single(job.learner), case.bag(job.learner))
        ]
    axis = Axis(f"Held-out {wording.LOSSES[case.family]}, less the best single model's")
    caption = captions.join(
        "Paired differences from the best single model, which is the line; further left is better.",
        f"Each learner's bag has {case.job.trees} members, drawing {case.job.featured}.",
        "Bars span ±2 standard errors.",
    )
    return Figure(
        "comparison", "Each model against the best single one", caption, [dots(frame(points), "", axis)]
    )


def _paired(case: Case, model: Model) -> Estimate:
    """The model's error, with the standard error of its difference from its single model."""
    return (
        case.get(model, "validation_error_vs_single")
        + case.get(case.single(model.learner), "validation_error").value
    )


def _level(case: Case, job: Job) -> Point:
    return "single", None, Estimate(case.get(case.single(job.learner), "validation_error").value)


def _trees(case: Case) -> Figure:
    panels = []
    for job in case.jobs[:MOST_LEARNERS]:
        bags = [case.bag(job.learner, trees=b) for b in ladder(job.trees)]
        points = [_level(case, job), *(("bagged", bag.trees, _paired(case, bag)) for bag in bags)]
        points += [
            ("out_of_bag", trees, Estimate(case.get(bag, "out_of_bag_error").value))
            for bag in bags
            if (trees := case.get(bag, "out_of_bag_trees").value) >= 1
            and (bag is bags[-1] or 1 - case.get(bag, "share_never_out_of_bag").value >= NEARLY_ALL)
        ]
        panels += [
            lines(
                frame(points),
                job.learner,
                trees_axis(job.trees),
                Axis(wording.LOSSES[case.family].capitalize()),
            )
        ]
    caption = captions.join(
        f"Held-out error of bags that draw {case.job.featured}; bands span ±2 standard errors of the "
        "difference from the single model.",
        "Out-of-bag error is measured on the training rows, and stands at the number of trees that a row "
        "gets on average.",
        "It is drawn for the whole bag, and for smaller ones that leave out at least "
        f"{wording.percent(NEARLY_ALL)} of the rows at some time.",
    )
    return Figure("trees", "Error against the number of trees", caption, panels)


def _resamples(case: Case) -> Figure | None:
    if len(case.job.resamples) == 1:
        return None
    panels = []
    for job in case.jobs[:MOST_LEARNERS]:
        points = [
            _level(case, job),
            *((way_series(w), w.g, _paired(case, case.bag(job.learner, w))) for w in job.resamples),
        ]
        panels += [
            lines(
                frame(points),
                job.learner,
                g_axis(job.resamples),
                Axis(wording.LOSSES[case.family].capitalize()),
            )
        ]
    caption = (
        f"Held-out error of bags of {case.job.trees}. A resample has n/g rows with replacement, and n/(g + "
        "1) without. "
        "Bands span ±2 standard errors of the difference from the single model."
    )
    return Figure("resamples", "Error against the resample size", caption, panels)


def _stability(case: Case) -> Figure:
    classes = case.family == "categorical"
    points = [
        (model.kind, job.learner, case.get(model, "refit_shift"))
        for job in case.jobs
        for model in (case.single(job.learner), case.bag(job.learner))
    ]
    average = (
        Axis("Share of rows whose class changes", zero=True, format=".0%")
        if classes
        else Axis("Mean absolute change", zero=True)
    )
    panels = [dots(frame(points), "Each learner", average)]
    if "shifts" in case.tables:
        rows = case.tables["shifts"].rename({"model": "series"})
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


def _calibration(case: Case) -> Figure | None:
    if "classes" in case.tables:
        rows = case.tables["classes"].rename({"model": "series", "level": "x"})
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
    if "bands" not in case.tables:
        return None
    bands, lift = (case.tables[name].rename({"model": "series"}) for name in ("bands", "lift"))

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


def _features(case: Case) -> Figure | None:
    if "features" not in case.tables:
        return None
    parts = case.tables["features"].rename({"model": "series", "level": "x"}).partition_by("feature")
    panels = [lines(rows.drop("feature"), rows[0, "feature"], Axis(None), Axis(None), 150) for rows in parts]
    what = "share of the most frequent class" if case.family == "categorical" else captions.unit(case)
    caption = captions.join(
        f"Actual and expected {what} in held-out rows, for the GLM, the best single model and the best bag.",
        "A number is cut into bands, each named by its mean. Bars span ±2 standard errors of the actual "
        "value.",
    )
    return Figure("features", "Actual against expected, by feature", caption, panels)
