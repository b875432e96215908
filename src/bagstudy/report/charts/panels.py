"""The few kinds of panel that all figures are made of.

A panel's rows have `series`, `x`, `estimate` and `se`. A row without `x` is a level across the panel.
Bands and bars reach from `lower` to `upper` if the rows have those, and else ±2 standard errors.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import altair as alt
import polars as pl
import polars.selectors as cs

from bagstudy.measures.estimate import Estimate
from bagstudy.report.charts.axes import Axis, named, scaled, with_ends, wrapped
from bagstudy.report.charts.figure import Panel
from bagstudy.report.charts.layers import (
    FILL,
    LINE,
    MARKER,
    STROKE,
    chart,
    conditions,
    field,
    layer,
    side_by_side,
    with_tips,
)
from bagstudy.report.charts.style import INK, LETTER, SERIES
from bagstudy.report.labels import LEFT_OVER

HEIGHT = 200
BESIDE = 70  # pixels that a vertical axis and the margins take from a panel's width
MOST_MARKERS = 24  # on a curve
Point = tuple[str, Any, Estimate]  # a series, a place, and what was measured there
Places = Sequence[tuple[str, Any]]  # series and x

_LABELS = {key: series.label for key, series in SERIES.items()}
_POINT = {"type": "point", "opacity": 1, "strokeWidth": 1.2}
_RING = {"type": "point", "size": 280, "strokeWidth": 1.8, "opacity": 1, "stroke": INK}
_ZONE = {"type": "rect", "fillOpacity": 0.13}
_LEVEL = {"type": "rule", "strokeWidth": 1.8}
_HAS_ENDS = pl.col("lower").is_not_null() & pl.col("upper").is_not_null()


def frame(points: Iterable[Point]) -> pl.DataFrame:
    rows = [(series, x, float(estimate.value), estimate.se) for series, x, estimate in points]
    return pl.DataFrame(
        rows, schema=["series", "x", "estimate", "se"], orient="row", infer_schema_length=None
    )


def _prepared(rows: pl.DataFrame, title: str) -> pl.DataFrame:
    rows = rows.with_columns(pl.col("series").replace(_LABELS), cs.float().fill_nan(None))
    if "se" in rows.columns:
        rows = rows.with_columns(se=pl.when(pl.col("se").gt(0).any()).then("se"))
    return rows.drop_nulls("estimate").select(pl.lit(title or None, pl.String).alias("panel"), pl.all())


def _series(rows: pl.DataFrame) -> frozenset[str]:
    return frozenset(rows["series"])


def _at(rows: pl.DataFrame, places: Places) -> pl.DataFrame:
    wanted = {(_LABELS.get(series, series), x) for series, x in places}
    return rows.filter(
        pl.Series([place in wanted for place in rows.select("series", "x").rows()], dtype=pl.Boolean)
    )


def lines(
    rows: pl.DataFrame,
    title: str,
    x: Axis,
    y: Axis,
    height: int = HEIGHT,
    moved_by: Sequence[str] = (),
    ring: str | None = None,
    ringed: Places = (),
) -> Panel:
    """Curves with bands. A column `line` parts the curves of one series.

    `moved_by` names sliders. A row shows while the slider equals its column of that name, or has reached its
    column `<name>_from`, and always where those are null. The slider `ring` rings the point at its value.
    """
    rows = _prepared(rows, title)
    drawn = conditions(with_ends(rows), moved_by)
    parts = [name for name in ("series", "line", "when") if name in drawn.columns]
    drawn = drawn.select(
        *{*parts, "x", "estimate", "se", "lower", "upper"} - {"line"}, curve=pl.struct(parts).rank("dense")
    )
    is_sample, is_level = pl.col("series") == SERIES["sample"].label, pl.col("x").is_null()
    scatter, levels, curves = (
        drawn.filter(is_sample),
        drawn.filter(is_level),
        drawn.filter(~is_sample, ~is_level),
    )
    is_named, crowded = rows["x"].dtype == pl.String, curves["curve"].unique_counts().gt(MOST_MARKERS).any()
    # A band narrows to nothing at a point that is exact, such as the one that the others are compared with.
    exact = pl.when(pl.col("se") == 0, _HAS_ENDS.any().over("curve")).then("estimate")
    bands = curves.with_columns(pl.col("lower", "upper").fill_null(exact)).filter(
        _HAS_ENDS, pl.col("lower") > 0 if y.log else True
    )
    points = curves.filter(pl.col("series") != SERIES["equal"].label)
    if crowded:  # a dozen unseen points carry the tooltips of each main curve
        is_main = (pl.col("curve").n_unique().over("series") == 1) | (
            pl.lit(not moved_by) & ("line" not in parts)
        )
        points = points.filter(is_main, (pl.int_range(pl.len()) % (pl.len() // 12 + 1) == 0).over("curve"))
    points, rings = with_tips(points, x, y), _at(curves, ringed) if ringed else curves.clear()
    if ring:
        rings = curves.with_columns(
            when=pl.concat_str(
                cs.by_name("when", require_all=False),
                pl.format(f"{ring}={{}}", pl.col("x").cast(pl.Int64)),
                separator=" ",
            )
        )

    def draw(width: int) -> Any:
        room = width - BESIDE
        if is_named:
            across = named(x.title, curves["x"], room)
        else:
            across = scaled(alt.X, x, rows["x"].cast(pl.Float64), room, "x")
        up, low = (scaled(alt.Y, y, rows["estimate"], height, name) for name in ("estimate", "lower"))
        at, span = {"x": across, "y": up}, {"y": low, "y2": {"field": "upper"}}
        each = {"detail": field("curve", "nominal")}
        layers = layer(
            scatter, {"type": "circle", "size": 12, "opacity": 1, "fillOpacity": 0.7}, **at, **FILL
        )
        layers += layer(levels.filter(_HAS_ENDS), _ZONE, **span, **FILL)
        layers += layer(with_tips(levels, x, y), _LEVEL, y=up, **LINE)
        if is_named:
            layers += layer(bands, {"type": "rule"}, x=across, **span, **STROKE)
        else:
            layers += layer(bands, {"type": "area", "fillOpacity": 0.16}, x=across, **span, **each, **FILL)
        stroke = {"type": "line", "strokeWidth": 1.3 if "line" in parts else 1.8}
        layers += layer(curves.drop("se", "lower", "upper"), stroke, **at, **each, **LINE)
        if crowded:
            layers += layer(points, {"type": "square", "size": 4, "opacity": 0}, **at)
        else:
            layers += layer(points, _POINT, **at, **MARKER)
        return chart(layers + layer(rings, _RING, **at), title, width, height)

    names = {"x": x.title, "estimate": y.title or title}
    return Panel(
        draw, rows, names, _series(curves) | _series(levels), frozenset() if crowded else _series(curves)
    )


def over_exposure(rows: pl.DataFrame, title: str, x: str | None, y: Axis, ordered: bool) -> Panel:
    """Values by level, above columns for their `exposure`. Lines join only ordered levels.

    The axis `y` needs a domain, whose lowest quarter the columns take.
    """
    rows = _prepared(rows, title)
    (low, high), height = y.domain or (0, 1), 170
    top = low + (high - low) / 4 * pl.col("exposure") / pl.col("exposure").max()
    columns = rows.unique("x", maintain_order=True).select("x", estimate=top, bottom=pl.lit(low))
    more = {"rows": "Rows"} if "rows" in rows.columns else {}
    points = with_tips(with_ends(rows), Axis(x or title), y, more)

    def draw(width: int) -> Any:
        across, step = named(x, rows["x"], width - BESIDE), (width - BESIDE) / len(columns)
        up, lower = (scaled(alt.Y, y, rows["estimate"], height, name) for name in ("estimate", "lower"))
        # Curves are not set apart, since on a slope a shift sideways would look like a difference.
        apart = side_by_side(points, 0 if ordered else min(6, 0.7 * step / rows["series"].n_unique()))
        apart = apart.sort(pl.col("series") == SERIES["actual"].label, maintain_order=True)
        bars = apart.filter(_HAS_ENDS).with_columns(pl.col("lower", "upper").clip(low, high)).drop("tip")
        shift = {"xOffset": {"expr": "datum.shift"}}
        layers = layer(columns, {"type": "bar", "color": "#e1e4e8"}, x=across, y=up, y2={"field": "bottom"})
        layers += layer(bars, {"type": "rule"} | shift, x=across, y=lower, y2={"field": "upper"}, **STROKE)
        if ordered:
            joined = apart.filter(pl.col("series") != SERIES["actual"].label, ~pl.col("x").is_in(LEFT_OVER))
            layers += layer(
                joined.drop("tip"), {"type": "line", "strokeWidth": 1.4} | shift, x=across, y=up, **LINE
            )
        layers += layer(apart, _POINT | shift, x=across, y=up, **MARKER)
        return chart(layers, title, width, height)

    lined = _series(rows) - {SERIES["actual"].label} if ordered else frozenset()
    return Panel(draw, rows, {"x": x or "Level or band", "estimate": y.title}, lined, _series(rows))


def dots(
    rows: pl.DataFrame,
    title: str,
    value: Axis,
    names: str = "Name",
    ringed: Places = (),
    notes: Mapping[str, str] = {},
) -> Panel:
    """A row of the panel for each `x`, with a dot and its interval for each series.

    `names` says what the rows are, and `notes` has words to write after their names.
    """
    rows = _prepared(rows, title)
    drawn = with_tips(with_ends(rows), Axis(None), value)
    levels, marks = drawn.filter(pl.col("x").is_null()), side_by_side(drawn.drop_nulls("x"), 5)
    places = marks["x"].cast(pl.String).unique(maintain_order=True).to_list()
    crowd, longest = len(marks) // max(1, len(places)), max(map(len, places), default=0) * LETTER

    lane = 10 + 6 * crowd  # the height of a row's dots

    def draw(width: int) -> Any:
        above = bool(notes) or longest > 0.4 * width  # what is too long for the margin stands above its dots
        room = width - 30 - (0 if above else int(longest))
        words = [f"{place}: {notes[place]}" if place in notes else place for place in places]
        texts = [wrapped(text, room + 40) or [""] if above else [text] for text in words]
        bottoms = list(accumulate(14 * len(text) * above + 6 + lane for text in texts))
        lanes = pl.DataFrame({"x": places, "bottom": bottoms}, {"x": str, "bottom": float}).with_columns(
            top=pl.col("bottom") - lane, row=pl.col("bottom") - lane / 2
        )
        placed = (
            marks.cast({"x": str})
            .join(lanes, on="x", maintain_order="left")
            .with_columns(pl.col("row") + pl.col("shift"))
        )
        labels = [
            (line, bottom - lane + 6 - 14 * (len(text) - at) if above else bottom - lane / 2)
            for text, bottom in zip(texts, bottoms, strict=True)
            for at, line in enumerate(text)
        ]
        along, low = (scaled(alt.X, value, rows["estimate"], room, name) for name in ("estimate", "lower"))
        down, top = (field(name) | {"scale": None, "axis": None} for name in ("row", "top"))
        span, through = {"x": low, "x2": {"field": "upper"}}, {"y": top, "y2": {"field": "bottom"}}
        crossing = levels
        if above:  # no line runs through the names
            along["axis"]["grid"] = low["axis"]["grid"] = False
            crossing = levels.join(lanes.drop("x"), how="cross", maintain_order="left_right")
        layers = layer(lanes, {"type": "rect", "fill": INK, "fillOpacity": 0.045}, **through)
        extent = through if above else {}
        layers += layer(crossing.filter(_HAS_ENDS).drop("tip"), _ZONE, **span, **extent, **FILL)
        layers += layer(
            crossing.drop("tip") if above else crossing,
            _LEVEL,
            x=along,
            **extent,
            **(STROKE if above else LINE),
        )
        name = {"type": "text", "align": "left" if above else "right", "dx": 0 if above else -8}
        written = pl.DataFrame(labels, {"text": str, "row": float}, orient="row")
        layers += layer(written, name, x={"value": 0}, y=down, text=field("text", "nominal"))
        bars = placed.filter(_HAS_ENDS).drop("tip")
        layers += layer(bars, {"type": "rule", "strokeWidth": 1.6}, y=down, **span, **STROKE)
        layers += layer(placed, _POINT, x=along, y=down, **MARKER)
        layers += layer(_at(placed, ringed).drop("tip"), _RING, x=along, y=down)
        return chart(layers, title, width, max(bottoms, default=20) + 4)

    return Panel(draw, rows, {"x": names, "estimate": value.title}, _series(levels), _series(marks))


def stacks(rows: pl.DataFrame, title: str, x: str, y: Axis, height: int = HEIGHT) -> Panel:
    """Bars made of parts, the first series lowest."""
    rows = _prepared(rows, title)
    bars = with_tips(with_ends(rows), Axis(x), y).with_columns(
        pl.col("x").cast(pl.String), top=pl.col("estimate").cum_sum().over("x")
    )
    bars = bars.select("series", "x", "tip", estimate="top", bottom=pl.col("top") - pl.col("estimate"))

    def draw(width: int) -> Any:
        across, up = named(x, bars["x"], width - BESIDE), scaled(alt.Y, y, bars["estimate"], height)
        if rows["x"].dtype.is_numeric():
            across["axis"] |= {
                "labelAngle": 0,
                "labelOverlap": "greedy",
                "labelSeparation": 4,
                "labelBaseline": "top",
            }
        return chart(
            layer(bars, {"type": "bar"}, x=across, y=up, y2={"field": "bottom"}, **FILL), title, width, height
        )

    return Panel(draw, rows, {"x": x, "estimate": y.title})
