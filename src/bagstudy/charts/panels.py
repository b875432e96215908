"""The few kinds of panel that all figures are made of.

A panel's rows have `series`, `x`, `estimate` and `se`. A row without `x` is a level across the panel.
Bands and bars reach two standard errors to each side. Text from users only ever enters as data or titles.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import altair as alt
import polars as pl
import polars.selectors as cs

from bagstudy.charts.figure import Panel
from bagstudy.charts.style import SERIES
from bagstudy.measures.estimate import Estimate

# Validating each part as it is made takes longer than drawing it. A test validates whole charts.
alt.utils.schemapi.disable_debug_mode()

HEIGHT = 200
FILL, STROKE = {"fill": "series:N"}, {"stroke": "series:N"}
LINE = STROKE | {"strokeDash": "series:N"}
Point = tuple[str, Any, Estimate]  # a series, a place, and what was measured there


class Axis(NamedTuple):
    title: str | None
    log: bool = False
    zero: bool = False
    ticks: Sequence[float] | None = None
    format: str | None = None
    domain: tuple[float, float] | None = None


def frame(points: Iterable[Point]) -> pl.DataFrame:
    rows = [(series, x, float(estimate.value), estimate.se) for series, x, estimate in points]
    return pl.DataFrame(
        rows, schema=["series", "x", "estimate", "se"], orient="row", infer_schema_length=None
    )


def spanning(rows: pl.DataFrame, title: str | None = "Prediction") -> Axis:
    """An axis that holds all these rows and their bands, for panels to share."""
    reach = 2 * pl.col("se").fill_nan(0).fill_null(0) if "se" in rows.columns else 0
    low, high = rows.select(
        low=(pl.col("estimate") - reach).min(), high=(pl.col("estimate") + reach).max()
    ).row(0)
    room = 0.04 * (high - low) or 1
    return Axis(title, domain=(low - room, high + room))


def inline(rows: pl.DataFrame) -> Any:
    """The rows as CSV inside the chart, which is a third the size of JSON."""
    kinds = {name: "number" if kind.is_numeric() else "string" for name, kind in rows.schema.items()}
    text = rows.with_columns(cs.float().round_sig_figs(7)).write_csv()
    return alt.InlineData(values=text, format=alt.CsvDataFormat(type="csv", parse=kinds))


def _prepared(rows: pl.DataFrame, title: str) -> pl.DataFrame:
    labels = {key: series.label for key, series in SERIES.items()}
    rows = rows if "se" in rows.columns else rows.with_columns(se=pl.lit(None, pl.Float64))
    rows = rows.with_columns(pl.col("series").replace_strict(labels), cs.float().fill_nan(None))
    return rows.drop_nulls("estimate").select(pl.lit(title).alias("panel"), pl.all())


def _base(rows: pl.DataFrame) -> Any:
    reach = {"lower": "datum.estimate - 2 * datum.se", "upper": "datum.estimate + 2 * datum.se"}
    return alt.Chart(inline(rows.drop("panel"))).transform_calculate(**reach)


def _scaled(channel: Any, field: str, axis: Axis, values: pl.Series, nice: bool = False) -> Any:
    """Small numbers are labelled in units of a power of ten, which the title gives."""
    labels: dict[str, Any] = {"title": axis.title, "tickCount": 5, "labelFlush": channel is alt.Y}
    largest = float(values.abs().max() or 1)  # type: ignore[arg-type]
    if axis.format or axis.log:
        labels["format"] = axis.format or (".3~r" if axis.ticks else "~e" if largest < 0.01 else ",~r")
    elif largest < 0.001:
        power = math.floor(math.log10(largest))
        labels["labelExpr"] = f"format(datum.value / 1e{power}, '~f')"
        unit = f"× {10.0**power:.{-power}f}" if power > -7 else f"× 1e−{-power}"
        labels["title"] = f"{axis.title} ({unit})" if axis.title else unit
    if axis.ticks:
        labels |= {"values": list(axis.ticks), "tickCount": 100, "labelOverlap": "greedy"}
    scale: dict[str, Any] = (
        {"type": "log", "nice": False, "padding": 8}
        if axis.log
        else {"zero": axis.zero, "nice": nice or channel is alt.Y}
    )
    if axis.domain:
        scale |= {"domain": list(axis.domain), "nice": False}
    elif channel is alt.X and not axis.zero:
        scale["padding"] = 8
    return channel(f"{field}:Q", axis=labels, scale=scale)


def _named(channel: Any, title: str | None, places: pl.Series) -> Any:
    slanted = channel is alt.X and places.unique().str.len_chars().clip(2).sum() > 30
    axis = alt.Axis(
        title=title, labelAngle=-50 if slanted else 0, labelOverlap=False, labelLimit=80 if slanted else 190
    )
    return channel("x:N", sort=None, axis=axis)


def _tooltip(rows: pl.DataFrame) -> list[Any]:
    place = (
        alt.Tooltip("x:Q", title="At", format=".4~r")
        if rows["x"].dtype.is_numeric()
        else alt.Tooltip("x:N", title="At")
    )
    tips = [
        alt.Tooltip("series:N", title="Series"),
        place,
        alt.Tooltip("estimate:Q", title="Value", format=".6~g"),
    ]
    return (
        tips + [alt.Tooltip("se:Q", title="Standard error", format=".2~g")] * rows["se"].is_not_null().any()
    )


def _marked(base: Any, size: int = 42) -> Any:
    return base.mark_point(filled=True, size=size, opacity=1).encode(shape="series:N", **FILL)


def lines(
    rows: pl.DataFrame, title: str, x: Axis, y: Axis, height: int = HEIGHT, shown: str | None = None
) -> Panel:
    """Curves with bands. A column `line` parts the curves of one series; `shown` filters by the controls."""
    rows = _prepared(rows, title)
    scatter = rows.filter(pl.col("series") == SERIES["sample"].label)
    levels = rows.filter(pl.col("x").is_null())
    curves = rows.filter(pl.col("x").is_not_null(), pl.col("series") != SERIES["sample"].label)
    named = rows["x"].dtype == pl.String
    across = (
        _named(alt.X, x.title, curves["x"]) if named else _scaled(alt.X, "x", x, rows["x"].cast(pl.Float64))
    )
    up, low = (_scaled(alt.Y, field, y, rows["estimate"]) for field in ("estimate", "lower"))
    tips, layers = _tooltip(rows), []
    if len(scatter):
        layers += [_base(scatter).mark_circle(size=12, opacity=0.7).encode(across, up, tooltip=tips, **FILL)]
    if len(levels):
        base = _base(levels)
        layers += [base.mark_rect(opacity=0.13).encode(low, y2="upper:Q", **FILL)] * (not y.log)
        layers += [base.mark_rule(strokeWidth=1.8).encode(up, tooltip=[tips[0], *tips[2:]], **LINE)]
    base = _base(curves).encode(across)
    base = base.transform_filter(shown) if shown else base
    if curves["se"].gt(0).any():
        known = base.transform_filter("datum.se > 0" + " && datum.lower > 0" * y.log)
        layers += [
            (
                known.mark_rule().encode(**STROKE) if named else known.mark_area(opacity=0.16).encode(**FILL)
            ).encode(low, y2="upper:Q")
        ]
    many = "line" in rows.columns
    line = base.mark_line(strokeWidth=1.3 if many else 1.8).encode(up, **LINE)
    layers += [line.encode(detail="line:N") if many else line]
    sparse = curves.select(pl.col("x").n_unique().over("series").le(24).all()).item()
    layers += [
        (_marked(base, 30) if sparse else base.mark_circle(size=60, opacity=0.001).encode(**FILL)).encode(
            up, tooltip=tips
        )
    ]
    return Panel(alt.layer(*layers).properties(title=title, height=height), rows)


def dots(rows: pl.DataFrame, title: str, value: Axis) -> Panel:
    """A row of the panel for each `x`, with a dot and its interval for each series."""
    rows = _prepared(rows, title)
    levels, marks = rows.filter(pl.col("x").is_null()), rows.drop_nulls("x")
    along, low = (
        _scaled(alt.X, field, value, rows["estimate"], nice=True) for field in ("estimate", "lower")
    )
    crowd = int(marks.group_by("x").len()["len"].max() or 1)  # type: ignore[arg-type]
    down = alt.Y(
        "x:N", sort=None, axis=alt.Axis(title=None, grid=True, ticks=False, domain=False, labelPadding=6)
    )
    base = _base(marks).encode(down)
    layers = [
        base.transform_filter("datum.se > 0" + " && datum.lower > 0" * value.log)
        .mark_rule(strokeWidth=1.6)
        .encode(low, x2="upper:Q", **STROKE)
    ]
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
    bars = base.mark_bar().encode(
        across, _scaled(alt.Y, "estimate", y, totals), order="part:Q", tooltip=_tooltip(rows), **FILL
    )
    return Panel(alt.layer(bars).properties(title=title, height=HEIGHT), rows)
