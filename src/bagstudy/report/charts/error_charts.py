"""Figures of a simulated study's average errors: against B, the resample size and the learner."""

from collections.abc import Callable, Iterable

import polars as pl

from bagstudy.bagging import Resample, bag_sizes
from bagstudy.learners.learner import Learner
from bagstudy.measures.case import Case, SimulatedCase
from bagstudy.measures.models import CONSTANT, OF_ENDLESS_BAG, TRUTH, Model
from bagstudy.report import wording
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis, spanning
from bagstudy.report.charts.figure import Figure, Panel
from bagstudy.report.charts.names import figure_name
from bagstudy.report.charts.panels import Places, Point, dots, frame, lines, stacks
from bagstudy.report.resample_sizes import alpha, way

MEASURES = {
    "variance": "Variance",
    "squared_estimation_bias": "Squared estimation bias",
    "squared_bias": "Squared bias",
    "excess_error": "Excess error",
}
SCALE = (
    "A resample of size α holds that share of the rows without replacement, or α/(1 − α) of their number "
    "with replacement, and g is (1 − α)/α."
)
OFF_SCALE = "The constant model, which predicts its training set's mean, is left off where it is far worse."


def trees_axis(trees: int) -> Axis:
    if trees <= 12:
        return Axis("Trees in the bag, B", ticks=range(1, trees + 1), format="d")
    ticks = [step * 10**power for power in range(5) for step in (1, 2, 5) if step * 10**power < 0.7 * trees]
    return Axis("Trees in the bag, B", log=True, ticks=[*ticks[:: 1 + (trees > 500)], trees], format="d")


def size_axis(resamples: Iterable[Resample]) -> Axis:
    """Resamples grow from left to right, with g under each α."""
    labels = "[format(datum.value, '.2~r'), 'g = ' + format(1 / datum.value - 1, '.3~r')]"
    if min(map(alpha, resamples)) < 0.04:
        return Axis("Resample size, α", log=True, ticks=(1e-4, 1e-3, 0.01, 0.1, 0.5), labels=labels)
    return Axis("Resample size, α", ticks=(0.2, 0.5, 0.8), domain=(0, 1), labels=labels)


def from_zero(rows: pl.DataFrame, title: str) -> Axis:
    """An axis for panels to share."""
    _, high = spanning(rows).domain or (0, 1)
    return Axis(title, domain=(0, high))


def resample_series(resample: Resample) -> str:
    return "with" if resample.replace else "without"


def with_constant(case: Case, points: list[Point]) -> list[Point]:
    """With the constant model's excess error as a level, unless it would flatten all the rest."""
    constant = case.get(CONSTANT, "excess_error")
    is_near = any(constant.value <= 2 * estimate.value for *_, estimate in points)
    level: list[Point] = [("constant", None, constant)]
    return points + level * is_near


def against_trees(
    case: SimulatedCase, learner: Learner, measure: str, most: int | None = None
) -> list[Point]:
    single, member = case.single(learner.name), case.member(learner.name)
    bags = [
        ("bagged", b, case.get(case.bag(learner.name, trees=b), measure))
        for b in bag_sizes(min(most or case.bagging.trees, case.bagging.trees))
    ]
    return [("single", None, case.get(single, measure)), ("member", None, case.get(member, measure)), *bags]


def trees_panel(case: SimulatedCase, learner: Learner, title: str) -> Panel:
    points = against_trees(case, learner, "excess_error")
    points += [("endless", None, case.get(case.member(learner.name), "limit_excess_error"))]
    x, y = trees_axis(case.bagging.trees), Axis("Excess error", zero=True)
    return lines(frame(with_constant(case, points)), title, x, y)


def error_by_trees(study: str, cases: list[SimulatedCase], most: int) -> Figure:
    pairs = [(case, learner) for case in cases for learner in case.learners][:most]
    panels = [trees_panel(case, each, f"{each.name}: {captions.place(case)}") for case, each in pairs]
    caption = captions.join(
        "Expected loss above the true model's as the bag grows, beside the single model and one member.",
        "The endless bag is where more and more trees would lead.",
        OFF_SCALE,
        f"Resamples draw {cases[0].bagging.featured}.",
        captions.BANDS,
    )
    return Figure(figure_name(study, "trees"), "Error against the number of trees", caption, panels)


def against_resamples(case: SimulatedCase, learner: Learner, measure: str) -> pl.DataFrame:
    """The bags as fitted, and the endless bags, which differ from them in all but bias."""
    name, resamples, limit = learner.name, case.bagging.resamples, OF_ENDLESS_BAG[measure]
    fitted = frame((resample_series(r), alpha(r), case.get(case.bag(name, r), measure)) for r in resamples)
    if limit == measure:
        return fitted
    endless = frame(("endless", alpha(r), case.get(case.member(name, r), limit)) for r in resamples)
    return pl.concat([endless.with_columns(line=pl.Series(map(way, resamples))), fitted], how="diagonal")


def resample_panel(
    case: SimulatedCase, learner: Learner, measure: str, title: str, ringed: Places = ()
) -> Panel:
    levels: list[Point] = [("single", None, case.get(case.single(learner.name), measure))]
    levels = with_constant(case, levels) if measure == "excess_error" else levels
    rows = pl.concat([frame(levels), against_resamples(case, learner, measure)], how="diagonal_relaxed")
    y = Axis(MEASURES[measure], zero=True)
    return lines(rows, title, size_axis(case.bagging.resamples), y, height=170, ringed=ringed)


def error_by_resample(study: str, case: SimulatedCase, learner: Learner) -> Figure:
    shown = MEASURES if case.has_signal else ["variance", "excess_error"]
    name = figure_name(
        study, "resamples", case.scenario, case.train_size, *[learner.name] * (learner is not case.learner)
    )
    caption = captions.join(
        SCALE,
        "The endless bag is where more and more trees would lead; it has the same bias.",
        "" if case.has_signal else "The true mean is constant, so there is no bias to show.",
        OFF_SCALE,
        captions.settings(case, learner, False),
        captions.BANDS,
    )
    panels = [resample_panel(case, learner, measure, MEASURES[measure]) for measure in shown]
    whose = f", for {learner.name}" * (len(case.learners) > 1)
    return Figure(name, f"Resample size: {captions.place(case)}{whose}", caption, panels)


def learners_panel(
    case: SimulatedCase, learners: list[Learner], title: str, name: Callable[[Learner], str]
) -> Panel:
    points: list[Point] = [
        (model.kind, name(learner), case.get(model, "excess_error"))
        for learner in learners
        for model in (case.single(learner.name), case.member(learner.name), case.bag(learner.name))
    ]
    return dots(frame(with_constant(case, points)), title, Axis("Excess error", zero=True), "Learner")


def error_by_learner(study: str, cases: list[SimulatedCase]) -> Figure:
    panels = [
        learners_panel(case, [*case.learners, *case.unbagged], captions.place(case), lambda each: each.name)
        for case in cases
    ]
    bagging = cases[0].bagging
    caption = captions.join(
        f"Bags of {bagging.trees}, drawing {bagging.featured}.", OFF_SCALE, captions.BANDS
    )
    return Figure(figure_name(study, "learners"), "Single and bagged error, by learner", caption, panels)


def error_parts(name: str, case: SimulatedCase) -> Figure:
    models, loss = (case.single(), case.member(), case.bag()), case.family.loss_name
    bias, variance = ("squared_bias", "variance")
    if not case.family.has_squared_loss:
        bias, variance = "deviance_bias", "deviance_variance"

    def panel(title: str, names: str, measures: dict[str, str]) -> Panel:
        points = [
            (m.kind, label, case.get(m, measure)) for label, measure in measures.items() for m in models
        ]
        return dots(frame(points), title, Axis("Loss above the true model's", zero=True), names)

    residual = case.get(TRUTH, "generalization_error")
    whole: list[Point] = [("truth", None, residual)]
    for label, model in zip(("Single", "Member", "Bag"), models, strict=True):
        whole += [(model.kind, label, case.get(model, "generalization_error"))]
    estimates = {
        "Training rows": "training_error_vs_truth",
        "New rows": "validation_error_vs_truth",
        "Exact": "excess_error",
    }
    panels = [
        panel("The excess error, measured in three ways", "Measured on", estimates),
        panel("The excess error, as bias and variance", "Part", {"Bias": bias, "Variance": variance}),
        dots(frame(whole), "The true model's error plus the excess", Axis(f"Expected {loss}"), "Model"),
    ]
    caption = captions.join(
        f"Even the true model has an expected {loss} of {wording.number(residual.value, 5)}.",
        captions.settings(case),
        captions.BANDS,
    )
    return Figure(name, f"What the {loss} is made of", caption, panels)


def variance_panels(case: Case, bag: Model, more: list[Point]) -> list[Panel]:
    """The variance of a growing bag beside its single model's and its member's, and in its two parts."""
    member, sizes = case.member(bag.learner, bag.resample), bag_sizes(bag.trees or 1)
    between, within = case.get(member, "between_variance"), case.get(member, "within_variance")
    points: list[Point] = [
        (model.kind, None, case.get(model, "variance")) for model in (case.single(bag.learner), member)
    ]
    points += [("bagged", b, case.get(bag._replace(trees=b), "variance")) for b in sizes]
    bars = (
        sizes
        if len(sizes) <= 10
        else [b for b in sizes if str(b).rstrip("0") in ("1", "2", "5") or b == sizes[-1]]
    )
    parts = [("between", b, between) for b in bars] + [("within", b, within / b) for b in bars]
    rows = frame([*points, ("endless", None, between), *more])
    y = from_zero(rows, "Variance")
    return [
        lines(rows, "Variance as the bag grows", trees_axis(sizes[-1]), y),
        stacks(frame(parts), "Between samples (dark), within one (light)", "Trees in the bag, B", y),
    ]


def variance_parts(name: str, case: SimulatedCase, rho: Panel) -> Figure:
    member = case.member()
    independent = [
        ("independent", b, case.get(Model(case.learner.name, "independent", None, b), "variance"))
        for b in bag_sizes(case.bagging.trees)
    ]
    panels = [*variance_panels(case, case.bag(), independent), rho]
    caption = captions.join(
        "“Independent sets” averages B single models, each fitted to a training set of its own.",
        f"Over the whole population ρ is {wording.with_error(case.get(member, 'rho'))}.",
        captions.settings(case),
        captions.held(case),
        captions.BANDS,
    )
    return Figure(name, "What averaging can remove, and what it cannot", caption, panels)
