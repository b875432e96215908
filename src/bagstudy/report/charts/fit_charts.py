"""Figures of fitted curves, along a simulated problem's profile."""

import polars as pl

from bagstudy.bagging import Resample, bag_sizes
from bagstudy.measures.case import SimulatedCase
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis, spanning
from bagstudy.report.charts.drawn import Control
from bagstudy.report.charts.error_charts import ALPHA, g_axis, resample_series, trees_axis
from bagstudy.report.charts.figure import Figure, Panel
from bagstudy.report.charts.names import figure_name
from bagstudy.report.charts.panels import frame, lines

MOST_RESAMPLES = 20  # that the explorer holds


def _fits(
    case: SimulatedCase,
    model: str,
    replicate: int = 1,
    resample: Resample | None = None,
    series: str | None = None,
) -> pl.DataFrame:
    rows = case.examples.filter(model=model, replicate=replicate)
    if model in ("bagged", "member"):
        replace, fraction, _ = (resample or case.bagging.featured).rounded()
        rows = rows.filter(replace=replace, fraction=fraction)
    return rows.select("x", "estimate", "trees", series=pl.lit(series or model), line="member")


def _curves(case: SimulatedCase, models: tuple[str, ...], replicate: int = 1) -> pl.DataFrame:
    return _whole(case, pl.concat(_fits(case, model, replicate) for model in models))


def _whole(case: SimulatedCase, rows: pl.DataFrame) -> pl.DataFrame:
    """Without the smaller bags."""
    return rows.filter(pl.col("trees").fill_null(case.bagging.trees) == case.bagging.trees).select(
        "series", "x", "estimate"
    )


def _along(case: SimulatedCase) -> Axis:
    return Axis(case.feature)


def pointwise_panel(case: SimulatedCase, measure: str, title: str, y: Axis, height: int = 200) -> Panel:
    rows = case.pointwise.filter(measure=measure).select(
        pl.col("model").alias("series"), "x", "estimate", "se"
    )
    return lines(rows, title, _along(case), y, height)


def rho_panel(case: SimulatedCase) -> Panel:
    return pointwise_panel(case, "rho", "Correlation between two members", Axis("ρ(x)", zero=True))


def smoothing(name: str, case: SimulatedCase, source: str = "") -> Figure:
    one = _curves(case, ("truth", "single", "bagged"))
    y = spanning(pl.concat([one["estimate"], case.pointwise.filter(measure="mean")["estimate"]]).to_frame())
    panels = [
        lines(one, "On one training set", _along(case), y),
        pointwise_panel(case, "mean", "On average over training sets", y),
    ]
    caption = captions.join(source, captions.settings(case), captions.held(case))
    return Figure(name, f"The fit along {case.feature}", caption, panels)


def pointwise(name: str, case: SimulatedCase, source: str = "") -> Figure:
    titles = {"variance": "Variance", "squared_bias": "Squared bias", "mean_squared_error": "Their sum"}
    panels = [
        pointwise_panel(case, measure, title, Axis(None, zero=True), 170) for measure, title in titles.items()
    ]
    caption = captions.join(source, captions.settings(case), captions.held(case), captions.BANDS)
    return Figure(name, "Variance and bias, point by point", caption, panels, columns=3)


def one_sample(study: str, case: SimulatedCase, source: str) -> Figure:
    sample = case.sample
    sample, members = sample.with_columns(series=pl.lit("sample")), _fits(case, "member").drop("trees")
    members = members.filter(pl.col("line") <= 10)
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


def more_samples(study: str, case: SimulatedCase, source: str) -> Figure:
    samples = {
        r: _curves(case, ("truth", "single", "bagged"), r) for r in range(2, min(10, case.replicates) + 1)
    }
    y = spanning(pl.concat(samples.values()), None)
    panels = [lines(rows, f"Sample {r}", Axis(None), y, height=110) for r, rows in samples.items()]
    caption = captions.join(
        source, f"Each panel shows the prediction against {case.feature}.", captions.settings(case)
    )
    return Figure(
        figure_name(study, "more_samples"),
        f"The same for {len(panels)} more samples",
        caption,
        panels,
        columns=3,
    )


def both_ways(study: str, case: SimulatedCase, source: str = "") -> Figure:
    """The largest, a middle and the smallest matched resamples, on the first three samples."""
    pairs = sorted(case.bagging.matched, key=lambda pair: pair[0].g)
    shown = {}
    for pair in dict.fromkeys([pairs[0], pairs[len(pairs) // 2], pairs[-1]]):
        for r in range(1, min(3, case.replicates) + 1):
            bags = [
                _whole(case, _fits(case, "bagged", r, resample, resample_series(resample)))
                for resample in pair
            ]
            shown[f"Sample {r}, g = {pair[0].g:.2g}"] = pl.concat([_curves(case, ("truth",)), *bags])
    y = spanning(pl.concat(shown.values()), None)
    panels = [lines(rows, title, Axis(None), y, height=110) for title, rows in shown.items()]
    caption = captions.join(
        source,
        f"Each panel shows the prediction against {case.feature}.",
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


def agreement(study: str, cases: list[SimulatedCase], by_alpha: bool = False) -> Figure:
    panels = []
    for case in cases:
        points = [("single", None, case.get(case.single(), "variance"))] + [
            (
                series,
                1 / (1 + resample.g) if by_alpha else resample.g,
                case.get(case.bag(resample=resample), measure),
            )
            for series, measure in (
                ("distance", "distance_to_matched"),
                ("endless", "limit_distance_to_matched"),
            )
            for _, resample in case.bagging.matched
        ]
        x = ALPHA._replace(title="α") if by_alpha else g_axis(case.bagging.resamples)._replace(title="g")
        panels += [lines(frame(points), captions.place(case), x, Axis(None, zero=True), 170)]
    caption = captions.join(
        "The mean squared distance between the bags with and without replacement of one training sample: "
        "as fitted,",
        f"with {cases[0].bagging.trees} members each, and less the noise of a finite bag. The single model's "
        "variance gives the scale.",
        f"{cases[0].replicates:,} replicates.",
        captions.BANDS,
    )
    return Figure(
        figure_name(study, "agreement"), "How far apart the two ways are", caption, panels, columns=3
    )


def explorer(study: str, case: SimulatedCase) -> Figure:
    resamples = sorted(
        sorted(case.bagging.resamples, key=lambda resample: resample != case.bagging.featured)[
            :MOST_RESAMPLES
        ],
        key=lambda resample: -resample.g,
    )
    steps = bag_sizes(case.bagging.trees)
    bags = [
        _fits(case, "bagged", resample=resample).drop("line").with_columns(resample=at)
        for at, resample in enumerate(resamples)
    ]
    fits = pl.concat([_curves(case, ("truth", "single")), *bags], how="diagonal")
    fits = fits.filter(
        pl.col("x").is_in(
            fits["x"].unique(maintain_order=True).gather_every(1 + (len(resamples) > 8)).implode()
        )
    )
    fits = fits.with_columns(pl.col("estimate", "x").round_sig_figs(5) if fits["x"].dtype.is_float() else [])
    errors = [frame([("single", None, case.get(case.single(), "excess_error"))])] + [
        frame(
            ("bagged", b, case.get(case.bag(resample=resample, trees=b), "excess_error")) for b in steps
        ).with_columns(resample=at)
        for at, resample in enumerate(resamples)
    ]
    table = pl.concat(errors, how="diagonal_relaxed")
    fit = lines(
        fits, "The fit on one training set", _along(case), spanning(fits), moved_by=("resample", "trees")
    )
    scale = Axis("Excess error", domain=(0, 1.08 * float(table["estimate"].max() or 1)))  # type: ignore[arg-type]
    error = lines(
        table,
        "The error over all training sets",
        trees_axis(case.bagging.trees),
        scale,
        moved_by=("resample",),
        ring="trees",
    )
    controls = [Control("trees", "Trees in the bag", [(b, str(b)) for b in steps], case.bagging.trees)]
    controls += [
        Control(
            "resample",
            "Resample size",
            [(at, str(resample)) for at, resample in enumerate(resamples)],
            resamples.index(case.bagging.featured),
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
