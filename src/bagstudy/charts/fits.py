"""Figures of fitted curves, along a simulated problem's profile."""

import altair as alt
import polars as pl

from bagstudy.charts import captions
from bagstudy.charts.axes import Axis, spanning
from bagstudy.charts.drawn import Control
from bagstudy.charts.errors import ALPHA, g_axis, trees_axis, way_series
from bagstudy.charts.figure import Figure, Panel
from bagstudy.charts.names import figure_name
from bagstudy.charts.panels import frame, lines
from bagstudy.charts.style import INK
from bagstudy.job import Resample, ladder
from bagstudy.measures.case import Case

MOST_RESAMPLES = 20  # that the explorer holds


def _fits(
    case: Case, model: str, replicate: int = 1, way: Resample | None = None, series: str | None = None
) -> pl.DataFrame:
    rows = case.tables["examples"].filter(model=model, replicate=replicate)
    if model in ("bagged", "member"):
        replace, fraction, _ = (way or case.job.featured).rounded()
        rows = rows.filter(replace=replace, fraction=fraction)
    return rows.select("x", "estimate", "trees", series=pl.lit(series or model), line="member")


def _curves(case: Case, models: tuple[str, ...], replicate: int = 1) -> pl.DataFrame:
    return _whole(case, pl.concat(_fits(case, model, replicate) for model in models))


def _whole(case: Case, rows: pl.DataFrame) -> pl.DataFrame:
    """Without the smaller bags."""
    return rows.filter(pl.col("trees").fill_null(case.job.trees) == case.job.trees).select(
        "series", "x", "estimate"
    )


def _along(case: Case) -> Axis:
    return Axis(case.facts["feature"])


def pointwise_panel(case: Case, measure: str, title: str, y: Axis, height: int = 200) -> Panel:
    rows = (
        case.tables["pointwise"]
        .filter(measure=measure)
        .select(pl.col("model").alias("series"), "x", "estimate", "se")
    )
    return lines(rows, title, _along(case), y, height)


def rho_panel(case: Case) -> Panel:
    return pointwise_panel(case, "rho", "Correlation between two members", Axis("ρ(x)", zero=True))


def smoothing(name: str, case: Case, source: str = "") -> Figure:
    one = _curves(case, ("truth", "single", "bagged"))
    y = spanning(
        pl.concat([one["estimate"], case.tables["pointwise"].filter(measure="mean")["estimate"]]).to_frame()
    )
    panels = [
        lines(one, "On one training set", _along(case), y),
        pointwise_panel(case, "mean", "On average over training sets", y),
    ]
    caption = captions.join(source, captions.settings(case), captions.held(case))
    return Figure(name, f"The fit along {case.facts['feature']}", caption, panels)


def pointwise(name: str, case: Case, source: str = "") -> Figure:
    titles = {"variance": "Variance", "squared_bias": "Squared bias", "mean_squared_error": "Their sum"}
    panels = [
        pointwise_panel(case, measure, title, Axis(None, zero=True), 170) for measure, title in titles.items()
    ]
    caption = captions.join(source, captions.settings(case), captions.held(case), captions.BANDS)
    return Figure(name, "Variance and bias, point by point", caption, panels, columns=3)


def one_sample(study: str, case: Case, source: str) -> Figure:
    sample = case.tables.get("sample", pl.DataFrame(schema={"x": pl.Float64, "estimate": pl.Float64}))
    sample, members = sample.with_columns(series=pl.lit("sample")), _fits(case, "member").drop("trees")
    truth, single, x = _curves(case, ("truth",)), _curves(case, ("truth", "single")), _along(case)
    wide, close = (spanning(pl.concat([single, rows], how="diagonal"), "y") for rows in (sample, members))
    panels = [
        lines(pl.concat([sample, truth], how="diagonal"), "A training sample", x, wide),
        lines(pl.concat([sample, single], how="diagonal"), "Its single model", x, wide),
        lines(
            pl.concat([truth, members], how="diagonal"),
            f"Models of {members['line'].n_unique()} resamples",
            x,
            close,
        ),
        lines(_curves(case, ("truth", "single", "bagged")), "Bagged against single", x, Axis("y")),
    ]
    caption = captions.join(
        source, "The lower panels have vertical scales of their own.", captions.settings(case)
    )
    return Figure(figure_name(study, "one_sample"), "Bagging one training sample", caption, panels)


def more_samples(study: str, case: Case, source: str) -> Figure:
    samples = {
        r: _curves(case, ("truth", "single", "bagged"), r) for r in range(2, min(10, case.replicates) + 1)
    }
    y = spanning(pl.concat(samples.values()), None)
    panels = [lines(rows, f"Sample {r}", Axis(None), y, height=110) for r, rows in samples.items()]
    caption = captions.join(
        source, f"Each panel shows the prediction against {case.facts['feature']}.", captions.settings(case)
    )
    return Figure(
        figure_name(study, "more_samples"),
        f"The same for {len(panels)} more samples",
        caption,
        panels,
        columns=3,
    )


def both_ways(study: str, case: Case, source: str = "") -> Figure:
    """The largest, a middle and the smallest matched resamples, on the first three samples."""
    pairs = sorted(case.job.matched, key=lambda pair: pair[0].g)
    shown = {}
    for pair in dict.fromkeys([pairs[0], pairs[len(pairs) // 2], pairs[-1]]):
        for r in range(1, min(3, case.replicates) + 1):
            bags = [_whole(case, _fits(case, "bagged", r, way, way_series(way))) for way in pair]
            shown[f"Sample {r}, g = {pair[0].g:.2g}"] = pl.concat([_curves(case, ("truth",)), *bags])
    y = spanning(pl.concat(shown.values()), None)
    panels = [lines(rows, title, Axis(None), y, height=110) for title, rows in shown.items()]
    caption = captions.join(
        source,
        f"Each panel shows the prediction against {case.facts['feature']}.",
        captions.settings(case, None, False),
        captions.held(case),
    )
    return Figure(
        figure_name(study, "both_ways"),
        "Both ways of resampling, sample by sample",
        caption,
        panels,
        columns=3,
    )


def agreement(study: str, cases: list[Case], by_alpha: bool = False) -> Figure:
    panels = []
    for case in cases:
        points = [("single", None, case.get(case.single(), "variance"))] + [
            (series, 1 / (1 + way.g) if by_alpha else way.g, case.get(case.bag(way=way), measure))
            for series, measure in (
                ("distance", "distance_to_matched"),
                ("endless", "limit_distance_to_matched"),
            )
            for _, way in case.job.matched
        ]
        x = ALPHA._replace(title="α") if by_alpha else g_axis(case.job.resamples)._replace(title="g")
        panels += [lines(frame(points), captions.place(case), x, Axis(None, zero=True), 170)]
    caption = captions.join(
        "The mean squared distance between the bags with and without replacement of one training sample: "
        "as fitted,",
        f"with {cases[0].job.trees} members each, and less the noise of a finite bag. The single model's "
        "variance gives the scale.",
        f"{cases[0].replicates:,} replicates.",
        captions.BANDS,
    )
    return Figure(
        figure_name(study, "agreement"), "How far apart the two ways are", caption, panels, columns=3
    )


def explorer(study: str, case: Case) -> Figure:
    job = case.job
    ways = sorted(
        sorted(job.resamples, key=lambda way: way != job.featured)[:MOST_RESAMPLES], key=lambda way: -way.g
    )
    steps = ladder(job.trees)
    bags = [_fits(case, "bagged", way=way).drop("line").with_columns(way=at) for at, way in enumerate(ways)]
    fits = pl.concat([_curves(case, ("truth", "single")), *bags], how="diagonal")
    fits = fits.filter(
        pl.col("x").is_in(fits["x"].unique(maintain_order=True).gather_every(1 + (len(ways) > 8)).implode())
    )
    fits = fits.with_columns(pl.col("estimate", "x").round_sig_figs(5) if fits["x"].dtype.is_float() else [])
    errors = [frame([("single", None, case.get(case.single(), "excess_error"))])] + [
        frame(
            ("bagged", b, case.get(case.bag(way=way, trees=b), "excess_error")) for b in steps
        ).with_columns(way=at)
        for at, way in enumerate(ways)
    ]
    table = pl.concat(errors, how="diagonal_relaxed")
    chosen = "!isValid(datum.way) || datum.way == way && datum.trees == trees"
    fit = lines(fits, "The fit on one training set", _along(case), spanning(fits), shown=chosen)
    scale = Axis("Excess error", domain=(0, 1.08 * float(table["estimate"].max() or 1)))  # type: ignore[arg-type]
    error = lines(
        table, "The error over all training sets", trees_axis(job.trees), scale, shown="datum.way == way"
    )
    ring = (
        error.chart.layer[-1]
        .transform_filter("datum.x == trees")
        .mark_point(size=260, strokeWidth=2, fillOpacity=0, stroke=INK)
    )
    error = error._replace(
        chart=alt.layer(*error.chart.layer, ring).properties(
            title=error.chart.title, height=error.chart.height
        )
    )
    controls = [Control("trees", "Trees in the bag", [(b, str(b)) for b in steps], job.trees)]
    controls += [
        Control(
            "way", "Resample size", [(at, str(way)) for at, way in enumerate(ways)], ways.index(job.featured)
        )
    ]
    caption = captions.join(
        "The ring marks the bag shown beside it.", captions.settings(case, None, False), captions.held(case)
    )
    return Figure(
        figure_name(study, "explorer"),
        "Build a bag yourself",
        caption,
        [fit, error],
        controls=tuple(controls),
    )
