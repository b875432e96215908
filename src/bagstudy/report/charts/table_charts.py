"""Figures of how the models of a table compare, and of what the choice between them rests on."""

from collections.abc import Iterator

import polars as pl

from bagstudy.bagging import bag_sizes
from bagstudy.learners.search import cut_by
from bagstudy.learners.trees import Tree
from bagstudy.measures.answer import answer, gain
from bagstudy.measures.case import TableCase
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, Model
from bagstudy.report import labels
from bagstudy.report.charts import captions, cell_charts, driver_charts
from bagstudy.report.charts.axes import Axis
from bagstudy.report.charts.error_charts import resample_series, trees_axis, variance_panels
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.names import figure_name
from bagstudy.report.charts.panels import Point, dots, frame, lines
from bagstudy.report.charts.style import SERIES, Series, shades
from bagstudy.report.charts.table_series import looks
from bagstudy.report.charts.tree_chart import tree_outline
from bagstudy.report.gains import Gains
from bagstudy.tree_settings import Settings

GAIN = Axis("Gain over a constant", format="%")
MOST_LEARNERS = 24
FROM_SINGLE = "Shading spans ±2 standard errors of the difference from the best single model."


def figures(study: str, cases: list[TableCase]) -> Iterator[Figure]:
    makers = [
        _comparison,
        _sizes,
        _learners,
        _resamples,
        _trees,
        _variance,
        *cell_charts.MAKERS,
        driver_charts.importance,
        driver_charts.effects,
        tree_outline,
    ]
    for figure in filter(None, (make(cases[0]) for make in makers)):
        yield figure._replace(name=figure_name(study, figure.name), series=figure.series or looks(cases[0]))


def _comparison(case: TableCase) -> Figure:
    """It writes out every number of the recommendation."""
    found = answer(case)
    gains, shown = (
        Gains.of(found),
        {labels.model(each.model): each for each in found.standings if each.name != "constant"},
    )

    def rows(estimates: list[Estimate]) -> pl.DataFrame:
        marks = [(name, name, e.value, *e.interval()) for name, e in zip(shown, estimates, strict=True)]
        schema = {"series": str, "x": str, "estimate": float, "lower": float, "upper": float}
        return pl.DataFrame([("equal", None, 0.0, None, None), *marks], schema, orient="row")

    amounts = {
        name: gains.percent(each.gain.value)
        + (f" ({' to '.join(ends)})" if (ends := gains.interval(each)) else "")
        for name, each in shown.items()
    }
    leads = {name: gains.lead(each.lead) for name, each in shown.items() if each.name != "bag"}
    panels = [
        dots(
            rows([each.gain for each in shown.values()]), "Against a constant", GAIN, "Model", notes=amounts
        ),
        dots(
            rows([each.lead * 100 for each in shown.values()]),
            "Against the best bag",
            Axis("Lead in percentage points"),
            "Model",
            notes=leads,
        ),
    ]
    caption = (
        "Further right is better. The bars, and the ranges that are written out, are 95% intervals. "
        "All models are judged on the same rows, so their differences, in the second panel, can be known "
        "more closely than their gains. A bar that does not reach "
        "the upright line at 0 shows a clear difference."
    )
    return Figure(
        "comparison", "What each model gains on rows that it has not seen", caption, panels, legend=False
    )


def _sizes(case: TableCase) -> Figure | None:
    """The default search: each bag, and the single trees of the chosen kind, at each size."""
    if not case.is_search:
        return None

    def settings(model: Model) -> Settings:
        learner = case.learner_of(model)
        assert isinstance(learner, Tree)
        return learner.settings

    def kind(model: Model) -> tuple[int, str]:
        return settings(model).min_samples_leaf, cut_by(settings(model))

    singles, bags = case.choices
    has_leaves = (singles.model, "leaves") in case.measures
    points: dict[Model, Point] = {
        model: (
            f"Bags, resamples of {model.resample.fraction:.0%}" if model.resample else "Single trees",
            case.get(model, "leaves").value if has_leaves else settings(model).min_samples_split,
            gain(case, model, endless=True),
        )
        for model in (*(each for each in singles.tried if kind(each) == kind(singles.model)), *bags.tried)
    }
    chosen = [point for model, point in points.items() if singles.is_pick(model) or bags.is_pick(model)]
    worse, better = sorted(estimate.value for *_, estimate in chosen)
    least = worse / 2 if worse > 0 else worse - abs(better) / 2 if better > 0 else -float("inf")
    rows = frame(point for point in points.values() if point[2].value >= least)
    ticks = [step * 10**power for power in range(8) for step in (1, 3)]
    x = Axis(
        "Leaves per tree" if has_leaves else "Fewest rows in a node that is split",
        log=True,
        ticks=ticks,
        format=",d",
    )
    caption = captions.join(
        "Each tree is grown once and then cut back to each size. Bags are shown as they would be with very "
        "many trees." * has_leaves,
        "Rings mark the two settings that were chosen.",
        "Of the single trees, only those are shown that are cut back in the same way as the best one.",
        "Sizes that do far worse than the chosen ones are left off." * (len(rows) < len(points)),
        FROM_SINGLE,
    )
    names = dict.fromkeys(name for model, (name, *_) in points.items() if model.resample)
    series = (SERIES["single"]._replace(label="Single trees"), *shades(list(names)))
    panel = lines(rows, "", x, GAIN, 260, ringed=[point[:2] for point in chosen])
    return Figure("sizes", "Gain against the size of the trees", caption, [panel], series=series)


def _learners(case: TableCase) -> Figure | None:
    if case.is_search or len(case.learners) == 1:
        return None
    resample = case.choices.bag.model.resample
    points = [
        (model.kind, learner.name, gain(case, model))
        for learner in case.learners[:MOST_LEARNERS]
        for model in (case.single(learner.name), case.bag(learner.name, resample))
    ]
    caption = (
        f"A learner is a kind of model with its settings, as your study file names it. Each bag has "
        f"{case.bagging.trees} members, and resamples of {resample}. "
        f"{FROM_SINGLE.replace('Shading spans', 'Bars span')}"
    )
    return Figure(
        "learners", "Each learner, single and bagged", caption, [dots(frame(points), "", GAIN, "Learner")]
    )


def _single_level(case: TableCase) -> Point:
    return labels.model(CHOSEN_SINGLE), None, Estimate(gain(case, case.choices.single.model).value)


def _resamples(case: TableCase) -> Figure | None:
    if case.is_search or len(case.bagging.resamples) == 1:
        return None
    name = case.choices.bag.model.learner
    bags = [
        (resample_series(each), each.fraction, gain(case, case.bag(name, each), endless=True))
        for each in case.bagging.resamples
    ]
    caption = captions.join(
        f"Bags of “{name}” are shown against the best single model,",
        "with the members that they have."
        if case.family.has_classes
        else "as they would be with very many members.",
        FROM_SINGLE,
    )
    sizes = sorted({each.fraction for each in case.bagging.resamples})
    x = Axis("Size of a resample, as a share of the training rows", log=True, ticks=sizes, format=".3~%")
    return Figure(
        "resamples",
        "Gain against the size of the resamples",
        caption,
        [lines(frame([_single_level(case), *bags]), "", x, GAIN)],
    )


def _trees(case: TableCase) -> Figure:
    bag, name, enough = case.choices.bag.model, labels.model(CHOSEN_BAG), answer(case).enough
    points = [
        _single_level(case),
        *((name, b, gain(case, bag._replace(trees=b))) for b in bag_sizes(bag.trees or 1)),
    ]
    if has_limit := (bag, "limit_validation_error") in case.measures:
        points.append(("endless", None, Estimate(gain(case, bag, endless=True).value)))
    caption = captions.join(
        "The best bag is shown as it grows, beside the best single model.",
        "An endless bag is what it would become with very many members." * has_limit,
        f"The ring marks the bag of {enough}." * bool(enough),
        FROM_SINGLE,
    )
    x = trees_axis(bag.trees or 1)._replace(title="Members in the bag")
    panel = lines(frame(points), "", x, GAIN, ringed=[(name, enough)] * bool(enough))
    return Figure("trees", "Gain against the number of members", caption, [panel])


def _variance(case: TableCase) -> Figure | None:
    bag = case.choices.bag.model
    if not case.half:
        return None
    caption = f"Each of these models has {case.half:,} rows to learn from."
    if (Model(bag.learner, "member", bag.resample), "rho") in case.measures:
        best = [("best_single", None, case.get(CHOSEN_SINGLE, "variance"))]
        panels = variance_panels(case, bag, best * (case.choices.single.model.learner != bag.learner))
        series: tuple[Series, ...] = (SERIES["best_single"],)
        caption += (
            " “Member” is one model of the bag. “Single” has the same settings, but is fitted to all those "
            "rows. In the second panel, the dark part of each column is the floor."
        )
    else:
        points = [
            (labels.model(m), labels.model(m), case.get(m, "variance")) for m in (CHOSEN_SINGLE, CHOSEN_BAG)
        ]
        panels, series = [dots(frame(points), "", Axis("Variance", zero=True), "Model")], ()
    caption += f" {'Shading spans' if series else 'Bars span'} ±2 standard errors."
    return Figure(
        "variance",
        "What bagging removes, and what it cannot",
        caption,
        panels,
        legend=bool(series),
        series=series,
    )
