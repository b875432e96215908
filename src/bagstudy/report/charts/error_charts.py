"""Figures of a simulated study's average errors: against B, the resample size and the learner."""

from bagstudy.bagging import Resample, bag_sizes
from bagstudy.learners.learner import Learner
from bagstudy.measures.case import Case, SimulatedCase
from bagstudy.measures.models import TRUTH, Model
from bagstudy.report import wording
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis
from bagstudy.report.charts.figure import Figure, Panel
from bagstudy.report.charts.names import figure_name
from bagstudy.report.charts.panels import Point, dots, frame, lines, stacks

ALPHA = Axis("α without replacement, α / (1 − α) with", format=".1f")
MEASURES = {
    "variance": "Variance",
    "squared_estimation_bias": "Squared estimation bias",
    "squared_bias": "Squared bias",
    "excess_error": "Excess error",
}


def trees_axis(trees: int) -> Axis:
    if trees <= 12:
        return Axis("Trees in the bag, B", ticks=range(1, trees + 1), format="d")
    ticks = [step * 10**power for power in range(5) for step in (1, 2, 5) if step * 10**power < 0.7 * trees]
    return Axis("Trees in the bag, B", log=True, ticks=[*ticks[:: 1 + (trees > 500)], trees], format="d")


def g_axis(resamples: tuple[Resample, ...]) -> Axis:
    values = sorted({resample.rounded()[2] for resample in resamples})
    return Axis(
        "g (larger g, smaller resamples)",
        log=values[0] > 0,
        ticks=values if len(values) <= 9 else None,
        format=".2~r",
    )


def resample_series(resample: Resample) -> str:
    return "with" if resample.replace else "without"


def against_trees(
    case: SimulatedCase, learner: Learner, measure: str, most: int | None = None
) -> list[Point]:
    single, member = case.single(learner.name), case.member(learner.name)
    bags = [
        ("bagged", b, case.get(case.bag(learner.name, trees=b), measure))
        for b in bag_sizes(min(most or case.bagging.trees, case.bagging.trees))
    ]
    return [("single", None, case.get(single, measure)), ("member", None, case.get(member, measure)), *bags]


def error_by_trees(study: str, cases: list[SimulatedCase], most: int) -> Figure:
    pairs = [(case, learner) for case in cases for learner in case.learners][:most]
    panels = [
        lines(
            frame(against_trees(case, learner, "excess_error")),
            f"{learner.name}: {captions.place(case)}",
            trees_axis(case.bagging.trees),
            Axis("Excess error", zero=True),
        )
        for case, learner in pairs
    ]
    caption = captions.join(
        "Expected loss above the true model's as the bag grows, beside the single model and one member.",
        f"Resamples draw {cases[0].bagging.featured}; {cases[0].replicates:,} replicates.",
        captions.BANDS,
    )
    return Figure(figure_name(study, "trees"), "Error against the number of trees", caption, panels)


def error_by_resample(
    study: str, case: SimulatedCase, learner: Learner, by_alpha: bool = False, source: str = ""
) -> Figure:
    def panel(measure: str, title: str) -> Panel:
        points: list[Point] = [("single", None, case.get(case.single(learner.name), measure))]
        for resample in case.bagging.resamples:
            points += [
                (
                    resample_series(resample),
                    1 / (1 + resample.g) if by_alpha else resample.g,
                    case.get(case.bag(learner.name, resample), measure),
                )
            ]
        title = "Mean squared error" if measure == "excess_error" and case.family.has_squared_loss else title
        return lines(
            frame(points),
            title,
            ALPHA if by_alpha else g_axis(case.bagging.resamples),
            Axis(None, zero=True),
            height=170,
        )

    shown = ["variance", "excess_error"] if by_alpha and not case.has_signal else MEASURES
    name = figure_name(
        study, "resamples", case.scenario, case.train_size, *[learner.name] * (learner is not case.learner)
    )
    scale = "" if by_alpha else "A resample has n/g rows with replacement, and n/(g + 1) without."
    caption = captions.join(
        source,
        scale,
        "The horizontal line is the single model.",
        ""
        if by_alpha or case.has_signal
        else "The true mean is constant, so the bias panels show little but noise.",
        captions.settings(case, learner, False),
        captions.BANDS,
    )
    return Figure(
        name, f"Resample size: {captions.place(case)}", caption, [panel(m, MEASURES[m]) for m in shown]
    )


def error_by_learner(study: str, cases: list[SimulatedCase], source: str = "") -> Figure:
    panels = []
    for case in cases:
        names = [learner.name for learner in case.learners]
        points = [
            (model.kind, name, case.get(model, "excess_error"))
            for name in (sorted(names) if source else names)
            for model in (case.single(name), case.member(name), case.bag(name))
        ]
        panels += [
            dots(frame(points), captions.place(case), Axis(f"Excess {case.family.loss_name}", zero=True))
        ]
    case = cases[0]
    caption = captions.join(
        source,
        f"Bags of {case.bagging.trees}, drawing {case.bagging.featured}; {cases[0].replicates:,} replicates.",
        captions.BANDS,
    )
    return Figure(figure_name(study, "learners"), "Single and bagged error, by learner", caption, panels)


def error_parts(name: str, case: SimulatedCase, source: str = "") -> Figure:
    models = (case.single(), case.member(), case.bag())
    loss = case.family.loss_name
    parts = (
        ("squared_bias", "variance")
        if case.family.has_squared_loss
        else ("deviance_bias", "deviance_variance")
    )

    def rows(measures: dict[str, str]) -> list[Point]:
        return [
            (model.kind, label, case.get(model, measure))
            for label, measure in measures.items()
            for model in models
        ]

    residual = case.get(TRUTH, "generalization_error")
    whole = [
        ("truth", None, residual),
        *((m.kind, m.kind, case.get(m, "generalization_error")) for m in models),
    ]
    estimates = {
        "training set": "training_error_vs_truth",
        "validation set": "validation_error_vs_truth",
        "exact": "excess_error",
    }
    panels = [
        dots(frame(whole), "Residual error plus estimation error", Axis(f"Expected {loss}")),
        dots(
            frame(rows(estimates)),
            "Three measures of the estimation error",
            Axis("Loss above the true model's", zero=True),
        ),
        dots(
            frame(rows({"bias": parts[0], "variance": parts[1]})),
            "Estimation error, as bias and variance",
            Axis("Loss above the true model's", zero=True),
        ),
    ]
    caption = captions.join(
        source,
        f"The true model's expected {loss}, the residual error, is {wording.number(residual.value, 5)}.",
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
        if len(sizes) <= 16
        else [b for b in sizes if str(b).rstrip("0") in ("1", "2", "5") or b == sizes[-1]]
    )
    parts = [("between", b, between) for b in bars] + [("within", b, within / b) for b in bars]
    y = Axis("Variance", zero=True)
    return [
        lines(
            frame([*points, ("endless", None, between), *more]),
            "Variance as the bag grows",
            trees_axis(sizes[-1]),
            y,
        ),
        stacks(frame(parts), "Between samples (dark), within one (light)", "Trees in the bag, B", y),
    ]


def variance_parts(name: str, case: SimulatedCase, rho: Panel, source: str = "") -> Figure:
    member = case.member()
    independent = [
        ("independent", b, case.get(Model(case.learner.name, "independent", None, b), "variance"))
        for b in bag_sizes(case.bagging.trees)
    ]
    panels = [*variance_panels(case, case.bag(), independent), rho]
    caption = captions.join(
        source,
        "“Independent sets” averages B single models, each fitted to a training set of its own.",
        f"Over the whole population ρ is {wording.with_error(case.get(member, 'rho'))}.",
        captions.settings(case),
        captions.held(case),
        captions.BANDS,
    )
    return Figure(name, "What averaging can remove, and what it cannot", caption, panels)
