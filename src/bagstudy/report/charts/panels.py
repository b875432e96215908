"""The few kinds of panel that all figures are made of.

A panel's rows have `series`, `x`, `estimate` and `se`. A row without `x` is a level across the panel.
Bands and bars reach two standard errors to each side. Text from users only ever enters as data or titles.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import altair as alt
import polars as pl
import polars.selectors as cs

from bagstudy.measures.estimate import Estimate
from bagstudy.report.charts.axes import Axis, named, scaled, spanning
from bagstudy.report.charts.figure import Panel
from bagstudy.report.charts.style import SERIES

# Validating each part as it is made takes longer than drawing it. A test validates whole charts.
alt.utils.schemapi.disable_debug_mode()

HEIGHT = 200
FILL, STROKE = {"fill": "series:N"}, {"stroke": "series:N"}
LINE = STROKE | {"strokeDash": "series:N"}
Point = tuple[str, Any, Estimate]  # a series, a place, and what was measured there


def frame(points: Iterable[Point]) -> pl.DataFrame:
    rows = [(series, x, float(estimate.value), estimate.se) for series, x, estimate in points]
    return pl.DataFrame(
        rows, schema=["series", "x", "estimate", "se"], orient="row", infer_schema_length=None
    )


# Vega keeps names in plain JavaScript objects, which already have these keys.
RESERVED = (
    r"^(constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to(Locale)?String|valueOf|__\w+__)$"
)


def inline(rows: pl.DataFrame) -> Any:
    """The rows as CSV inside the chart, which is a third the size of JSON."""
    kinds = {name: "number" if kind.is_numeric() else "string" for name, kind in rows.schema.items()}
    text = rows.with_columns(
        cs.float().round_sig_figs(7), cs.string().str.replace(RESERVED, "$1\u200b")
    ).write_csv()
    return alt.InlineData(values=text, format=alt.CsvDataFormat(type="csv", parse=kinds))


def _prepared(rows: pl.DataFrame, title: str) -> pl.DataFrame:
    labels = {key: series.label for key, series in SERIES.items()}
    rows = rows if "se" in rows.columns else rows.with_columns(se=pl.lit(None, pl.Float64))
    rows = rows.with_columns(pl.col("series").replace(labels), cs.float().fill_nan(None))
    return rows.drop_nulls("estimate").select(pl.lit(title).alias("panel"), pl.all())


def _base(rows: pl.DataFrame) -> Any:
    reach = {"lower": "datum.estimate - 2 * datum.se", "upper": "datum.estimate + 2 * datum.se"}
    return alt.Chart(inline(rows.drop("panel"))).transform_calculate(**reach)


def _tooltip(rows: pl.DataFrame) -> list[Any]:
    tips = [alt.Tooltip("series:N", title="Series"), alt.Tooltip("estimate:Q", title="Value", format=".6~g")]
    if rows["se"].is_not_null().any():
        tips.append(alt.Tooltip("se:Q", title="Standard error", format=".2~g"))
    if rows["x"].is_not_null().any():
        numeric = rows["x"].dtype.is_numeric()
        tips.append(
            alt.Tooltip("x:Q", title="At", format=".4~r") if numeric else alt.Tooltip("x:N", title="At")
        )
    return tips


def _marked(base: Any, size: int) -> Any:
    return base.mark_point(filled=True, size=size, opacity=1).encode(shape="series:N", **FILL)


def lines(
    rows: pl.DataFrame, title: str, x: Axis, y: Axis, height: int = HEIGHT, shown: str | None = None
) -> Panel:
    """Curves with bands. A column `line` parts the curves of one series; `shown` filters by the controls."""
    rows = _prepared(rows, title)
    is_sample, is_level = pl.col("series") == SERIES["sample"].label, pl.col("x").is_null()
    scatter, levels, curves = (
        rows.filter(is_sample),
        rows.filter(is_level),
        rows.filter(~is_sample, ~is_level),
    )
    if rows["x"].dtype == pl.String:
        across = named(x.title, curves["x"])
    else:
        across = scaled(alt.X, "x", x, rows["x"].cast(pl.Float64))
    up, low = (scaled(alt.Y, field, y, rows["estimate"]) for field in ("estimate", "lower"))
    layers = []
    if len(scatter):
        layers.append(_base(scatter).mark_circle(size=12, opacity=0.7).encode(across, up, **FILL))
    if len(levels):
        base = _base(levels)
        layers.append(base.mark_rect(opacity=0.13).encode(low, y2="upper:Q", **FILL))
        layers.append(base.mark_rule(strokeWidth=1.8).encode(up, tooltip=_tooltip(levels), **LINE))
    base = _base(curves).encode(across)
    layers += _curves(base.transform_filter(shown) if shown else base, curves, up, low, y.log)
    return Panel(alt.layer(*layers).properties(title=title, height=height), rows)


def _curves(base: Any, rows: pl.DataFrame, up: Any, low: Any, log: bool) -> Iterator[Any]:
    """Bands, lines, and points that carry the tooltips. Where points would crowd, they are invisible."""
    if rows["se"].gt(0).any():
        known = base.transform_filter("datum.se > 0 && datum.lower > 0" if log else "datum.se > 0")
        band = known.encode(low, y2="upper:Q")
        if rows["x"].dtype == pl.String:
            yield band.mark_rule().encode(**STROKE)
        else:
            yield band.mark_area(opacity=0.16).encode(**FILL)
    if "line" in rows.columns:
        yield base.mark_line(strokeWidth=1.3).encode(up, detail="line:N", **LINE)
    else:
        yield base.mark_line(strokeWidth=1.8).encode(up, **LINE)
    crowded = rows.select(pl.col("x").n_unique().over("series").gt(24).any()).item()
    points = base.mark_circle(size=60, opacity=0.001).encode(**FILL) if crowded else _marked(base, 30)
    yield points.encode(up, tooltip=_tooltip(rows))


def over_exposure(rows: pl.DataFrame, title: str, x: str | None, y: Axis, ordered: bool) -> Panel:
    """Values by level, above columns for their `exposure`. Lines join only ordered levels."""
    rows = _prepared(rows, title)
    low, high = spanning(rows).domain or (0, 1)
    if rows["estimate"].ge(0).all():
        low = max(0, low - (high - low) / 4)
    y, across = y._replace(domain=(low, high)), named(x, rows["x"])
    up, lower = (scaled(alt.Y, field, y, rows["estimate"]) for field in ("estimate", "lower"))
    top = low + (high - low) / 4 * pl.col("exposure") / pl.col("exposure").max()
    columns = rows.unique("x", maintain_order=True).select("x", estimate=top, bottom=pl.lit(low))
    base = _base(rows).encode(across)
    layers = [
        alt.Chart(inline(columns)).mark_bar(color="#e1e4e8").encode(across, up, y2="bottom:Q"),
        base.transform_filter("datum.se > 0").mark_rule(clip=True).encode(lower, y2="upper:Q", **STROKE),
        base.mark_line(strokeWidth=1.5 * ordered).encode(up, **LINE),
        _marked(base, 30).encode(up, tooltip=_tooltip(rows)),
    ]
    return Panel(alt.layer(*layers).properties(title=title, height=170), rows)


def dots(rows: pl.DataFrame, title: str, value: Axis) -> Panel:
    """A row of the panel for each `x`, with a dot and its interval for each series."""
    rows = _prepared(rows, title)
    levels, marks = rows.filter(pl.col("x").is_null()), rows.drop_nulls("x")
    along, low = (scaled(alt.X, field, value, rows["estimate"], nice=True) for field in ("estimate", "lower"))
    crowd = int(marks.group_by("x").len()["len"].max() or 1)  # type: ignore[arg-type]
    down = alt.Y(
        "x:N", sort=None, axis=alt.Axis(title=None, grid=True, ticks=False, domain=False, labelPadding=6)
    )
    base = _base(marks).encode(down)
    layers = [base.mark_rule(strokeWidth=1.6).encode(low, x2="upper:Q", **STROKE)]
    layers += [_marked(base, 60).encode(along, tooltip=_tooltip(rows))]
    if len(levels):
        layers.insert(0, _base(levels).mark_rule(strokeWidth=1.8).encode(along, **LINE))
    height = max(70, marks["x"].n_unique() * (22 + 2 * crowd))
    return Panel(alt.layer(*layers).properties(title=title, height=height), rows)


def stacks(rows: pl.DataFrame, title: str, x: str, y: Axis) -> Panel:
    """Bars made of parts, the first series lowest."""
    rows = _prepared(rows, title)
    order = {label: at for at, label in enumerate(rows["series"].unique(maintain_order=True))}
    base = _base(rows.with_columns(part=pl.col("series").replace_strict(order, return_dtype=pl.Int64)))
    totals = rows.group_by("x").agg(pl.sum("estimate"))["estimate"]
    across = alt.X("x:O", axis=alt.Axis(title=x, labelAngle=0, labelOverlap="greedy"))
    if rows["x"].dtype == pl.String:
        across = named(x, rows["x"])
    bars = base.mark_bar().encode(
        across, scaled(alt.Y, "estimate", y, totals), order="part:Q", tooltip=_tooltip(rows), **FILL
    )
    return Panel(alt.layer(bars).properties(title=title, height=HEIGHT), rows)
