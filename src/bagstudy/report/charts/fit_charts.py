"""Figures of fitted curves, along a simulated problem's profile."""

import polars as pl

from bagstudy.bagging import Resample, bag_sizes
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.estimate import Change
from bagstudy.report import wording
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis, spanning
from bagstudy.report.charts.drawn import Control, State
from bagstudy.report.charts.error_charts import SCALE, from_zero, size_axis, trees_axis, with_constant
from bagstudy.report.charts.figure import Figure, Panel
from bagstudy.report.charts.names import figure_name
from bagstudy.report.charts.panels import Point, frame, lines
from bagstudy.report.resample_sizes import alpha, size, size_and_way, way

MOST_RESAMPLES = 20  # that the explorer holds


def fits(
    case: SimulatedCase, model: str, replicate: int = 1, resample: Resample | None = None
) -> pl.DataFrame:
    """With every member, or with the bags of every size that was kept."""
    rows = case.examples.filter(model=model, replicate=replicate)
    if model in ("bagged", "member"):
        replace, fraction, _ = (resample or case.bagging.featured).rounded()
        rows = rows.filter(replace=replace, fraction=fraction)
    return rows.select("x", "estimate", "trees", series=pl.lit(model), line="member")


def curves(
    case: SimulatedCase, models: tuple[str, ...], replicate: int = 1, resample: Resample | None = None
) -> pl.DataFrame:
    """Without the smaller bags."""
    rows = pl.concat(fits(case, model, replicate, resample) for model in models)
    whole = pl.col("trees").fill_null(case.bagging.trees) == case.bagging.trees
    return rows.filter(whole).select("series", "x", "estimate")


def along(case: SimulatedCase) -> Axis:
    return Axis(case.feature)


def pointwise_panel(case: SimulatedCase, measure: str, title: str, y: Axis, height: int = 200) -> Panel:
    rows = case.pointwise.filter(measure=measure).select(
        pl.col("model").alias("series"), "x", "estimate", "se"
    )
    return lines(rows, title, along(case), y, height)


def rho_panel(case: SimulatedCase) -> Panel:
    return pointwise_panel(case, "rho", "The correlation of two members", Axis("Correlation, ρ", zero=True))


def pointwise(name: str, case: SimulatedCase) -> Figure:
    titles = {"variance": "Variance", "squared_bias": "Squared bias", "mean_squared_error": "Their sum"}
    y = spanning(case.pointwise.filter(pl.col("measure").is_in(list(titles))), "Squared error")
    panels = [pointwise_panel(case, measure, title, y, 170) for measure, title in titles.items()]
    caption = captions.join(captions.settings(case), captions.held(case), captions.BANDS)
    return Figure(name, "Variance and bias, point by point", caption, panels, columns=3)


def agreement_panel(case: SimulatedCase, title: str) -> Panel:
    measures = {"distance": "distance_to_matched", "endless": "limit_distance_to_matched"}
    points: list[Point] = [
        (series, alpha(resample), case.get(case.bag(resample=resample), measure))
        for series, measure in measures.items()
        for _, resample in case.bagging.matched
    ]
    points += [("single", None, case.get(case.single(), "variance"))]
    x, y = size_axis(case.bagging.resamples), Axis("Mean squared distance", zero=True)
    return lines(frame(points), title, x, y, 170)


def agreement(study: str, cases: list[SimulatedCase]) -> Figure:
    caption = captions.join(
        "The distance between two bags of one training set, one drawn with replacement and one without.",
        f"Bags of {cases[0].bagging.trees} also differ by luck, but endless bags do not.",
        "The horizontal line is the single model's variance, for a sense of scale.",
        SCALE,
        captions.BANDS,
    )
    panels = [agreement_panel(case, captions.place(case)) for case in cases]
    return Figure(
        figure_name(study, "agreement"), "How far apart the two ways are", caption, panels, columns=3
    )


def _sliders(case: SimulatedCase) -> tuple[list[Control], dict[Resample, State]]:
    """Resamples grow along their slider. Where every size comes in both ways, the way has its own."""
    featured, pairs = case.bagging.featured, sorted(case.bagging.matched, key=lambda pair: alpha(pair[0]))
    if 2 * len(pairs) == len(case.bagging.resamples) <= MOST_RESAMPLES:
        states = {r: {"resample": at, "way": i} for at, pair in enumerate(pairs) for i, r in enumerate(pair)}
        sizes = [(at, size(pair[0])) for at, pair in enumerate(pairs)]
        ways = [Control("way", "Drawn", list(enumerate(map(way, pairs[0]))), states[featured]["way"])]
    else:
        kept = sorted(case.bagging.resamples, key=lambda resample: resample != featured)[:MOST_RESAMPLES]
        kept.sort(key=lambda resample: (not resample.replace, resample.fraction))
        states = {resample: {"resample": at} for at, resample in enumerate(kept)}
        sizes, ways = list(enumerate(map(size_and_way, kept))), []
    return [Control("resample", "Resample size", sizes, states[featured]["resample"]), *ways], states


def explorer(study: str, case: SimulatedCase) -> Figure:
    (controls, states), steps = _sliders(case), bag_sizes(case.bagging.trees)
    single, moved = case.get(case.single(), "excess_error"), [control.parameter for control in controls]
    errors = {(r, b): case.get(case.bag(resample=r, trees=b), "excess_error") for r in states for b in steps}

    bags = [fits(case, "bagged", resample=r).drop("line").with_columns(**at) for r, at in states.items()]
    fitted = pl.concat([curves(case, ("truth", "single")), *bags], how="diagonal")
    places = fitted["x"].unique(maintain_order=True).gather_every(1 + (len(states) > 8))
    fitted = fitted.filter(pl.col("x").is_in(places.implode())).with_columns(
        pl.col("estimate", "x").round_sig_figs(5) if fitted["x"].dtype.is_float() else []
    )
    title = "The fit on one training set"
    fit = lines(fitted, title, along(case), spanning(fitted), moved_by=(*moved, "trees"))

    def growing(resample: Resample) -> list[Point]:
        limit = case.get(case.member(resample=resample), "limit_excess_error")
        return [*(("bagged", b, errors[resample, b]) for b in steps), ("endless", None, limit)]

    tables = [frame(with_constant(case, [("single", None, single)]))] + [
        frame(growing(resample)).with_columns(**at) for resample, at in states.items()
    ]
    table = pl.concat(tables, how="diagonal_relaxed")
    x, y = trees_axis(case.bagging.trees), from_zero(table, "Excess error")
    error = lines(table, "The error over all training sets", x, y, moved_by=moved, ring="trees")

    readouts = tuple(
        (
            states[resample] | {"trees": trees},
            f"This bag's excess error is {wording.number(found.value)}, which is "
            f"{wording.change(Change.between(found, single))} the single model's.",
        )
        for (resample, trees), found in errors.items()
    )
    trees = Control("trees", "Trees in the bag", [(b, str(b)) for b in steps], case.bagging.trees)
    caption = captions.join(
        "The ring marks the bag whose fit is shown.",
        SCALE if len(states) > 1 else "",
        captions.settings(case, None, False),
        captions.held(case),
    )
    name, sliders = figure_name(study, "explorer"), (trees, *controls)
    return Figure(name, "Build a bag yourself", caption, [fit, error], controls=sliders, readouts=readouts)
