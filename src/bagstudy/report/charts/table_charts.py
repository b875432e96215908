"""Figures of how the models of a table compare, and of what the choice between them rests on."""

from collections.abc import Iterator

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
from bagstudy.report.charts.error_charts import g_axis, resample_series, trees_axis, variance_panels
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.names import figure_name
from bagstudy.report.charts.panels import Point, dots, frame, lines
from bagstudy.report.charts.style import shades
from bagstudy.report.charts.tree_chart import tree_outline
from bagstudy.tree_settings import Settings

GAIN = Axis("Gain over a constant", format=".3~%")
MOST_LEARNERS = 24
FROM_SINGLE = "Bands span ±2 standard errors of the difference from the best single model."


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
        yield figure._replace(name=figure_name(study, figure.name))


def _comparison(case: TableCase) -> Figure:
    found = answer(case)
    points: list[Point] = [
        (labels.series(each.model), labels.model(each.model), each.lead + found.of("bag").gain.value)
        for each in found.standings
        if each.name != "constant"
    ]
    caption = (
        "Further right is better, and a constant gains 0. Each bar spans ±2 standard errors of the model's "
        "difference from the best "
        "bag, so a bar that does not reach the bag's line shows a clear difference."
    )
    level = ("bagged", None, Estimate(found.of("bag").gain.value))
    return Figure(
        "comparison",
        "What each model gains on held-out rows",
        caption,
        [dots(frame([level, *points]), "", GAIN._replace(zero=True))],
        legend=False,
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

    (singles, bags), points = case.choices, list[Point]()
    has_leaves = (singles.model, "leaves") in case.measures
    for model in (*(each for each in singles.tried if kind(each) == kind(singles.model)), *bags.tried):
        size = case.get(model, "leaves").value if has_leaves else settings(model).min_samples_split
        points.append(
            (f"Bag, {model.resample}" if model.resample else "single", size, gain(case, model, endless=True))
        )
    best = max(estimate.value for *_, estimate in points)
    rows = frame(point for point in points if best <= 0 or point[2].value >= -best / 2)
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
        "Of the single trees, only those are shown that are cut back in the same way as the best one.",
        "Sizes that do far worse than a constant are left off.",
        FROM_SINGLE,
    )
    series = shades([f"Bag, {resample}" for resample in case.bagging.resamples])
    return Figure(
        "sizes", "Gain against the size of the trees", caption, [lines(rows, "", x, GAIN, 280)], series=series
    )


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
        f"Each bag has {case.bagging.trees} members and draws {resample}. "
        f"{FROM_SINGLE.replace('Bands', 'Bars')}"
    )
    return Figure("learners", "Each learner, single and bagged", caption, [dots(frame(points), "", GAIN)])


def _single_level(case: TableCase) -> Point:
    return "single", None, Estimate(gain(case, case.choices.single.model).value)


def _resamples(case: TableCase) -> Figure | None:
    if case.is_search or len(case.bagging.resamples) == 1:
        return None
    name = case.choices.bag.model.learner
    bags = [
        (resample_series(each), each.g, gain(case, case.bag(name, each), endless=True))
        for each in case.bagging.resamples
    ]
    caption = captions.join(
        f"Bags of {name}, as they would be with very many trees, against the best single model.",
        "Of n training rows, a resample has n/g with replacement, and n/(g + 1) without.",
        FROM_SINGLE,
    )
    panel = lines(frame([_single_level(case), *bags]), "", g_axis(case.bagging.resamples), GAIN)
    return Figure("resamples", "Gain against the size of the resamples", caption, [panel])


def _trees(case: TableCase) -> Figure:
    bag = case.choices.bag.model
    points = [
        _single_level(case),
        *(("bagged", b, gain(case, bag._replace(trees=b))) for b in bag_sizes(bag.trees or 1)),
    ]
    if (bag, "limit_validation_error") in case.measures:
        points.append(("endless", None, Estimate(gain(case, bag, endless=True).value)))
    caption = (
        "The best bag as it grows, beside the best single model. An endless bag has very many trees. "
        f"{FROM_SINGLE}"
    )
    return Figure(
        "trees",
        "Gain against the number of trees",
        caption,
        [lines(frame(points), "", trees_axis(bag.trees or 1), GAIN)],
    )


def _variance(case: TableCase) -> Figure | None:
    bag = case.choices.bag.model
    if not case.half:
        return None
    caption = (
        f"The variance of a predicted {captions.unit(case)}, for models that are fitted to {case.half:,} "
        "rows."
    )
    if (Model(bag.learner, "member", bag.resample), "rho") in case.measures:
        best = [("best_single", None, case.get(CHOSEN_SINGLE, "variance"))]
        panels = variance_panels(case, bag, best * (case.choices.single.model.learner != bag.learner))
        caption += " “Single” has the members' settings, but is fitted to all those rows."
    else:
        points = [
            (labels.series(m), labels.model(m), case.get(m, "variance")) for m in (CHOSEN_SINGLE, CHOSEN_BAG)
        ]
        panels = [dots(frame(points), "", Axis("Variance", zero=True))]
    return Figure(
        "variance", "What averaging removes, and what it cannot", f"{caption} {captions.BANDS}", panels
    )
