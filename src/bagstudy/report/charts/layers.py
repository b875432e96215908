"""The layers of a panel. Text from users only ever enters as data or titles.

Altair's chained methods copy the whole chart at each call, which takes longer than drawing it. So each layer
is made in one call.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import polars as pl
import polars.selectors as cs

from bagstudy.report import wording
from bagstudy.report.charts.axes import Axis, wrapped

# Likewise, validating each part as it is made is slow. A test validates whole charts.
alt.utils.schemapi.disable_debug_mode()

# Vega keeps names in plain JavaScript objects, which already have these keys.
RESERVED = (
    r"^(constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to(Locale)?String|valueOf|__\w+__)$"
)
BY_SERIES = {"field": "series", "type": "nominal"}  # the figure gives such a channel its scale
FILL, STROKE = {"fill": BY_SERIES}, {"stroke": BY_SERIES}
LINE = STROKE | {"strokeDash": BY_SERIES}
MARKER = STROKE | FILL | {"shape": BY_SERIES, "size": BY_SERIES}


def inline(rows: pl.DataFrame) -> Any:
    """The rows as CSV inside the chart, which is a third the size of JSON."""
    kinds = {name: "number" if kind.is_numeric() else "string" for name, kind in rows.schema.items()}
    text = rows.with_columns(cs.string().str.replace(RESERVED, "$1\u200b")).write_csv()
    return alt.InlineData(values=text, format=alt.CsvDataFormat(type="csv", parse=kinds))


def field(name: str, kind: str = "quantitative") -> dict[str, str]:
    return {"field": name, "type": kind}


def layer(rows: pl.DataFrame, mark: Any, **channels: Any) -> list[Any]:
    """One layer, or none without rows. Its marks show `when` that column holds, and have a `tip` if any."""
    if rows.is_empty():
        return []
    notes = [pl.col(name).fill_null("") if name in rows.columns else pl.lit("") for name in ("when", "tip")]
    if {"when", "tip"} & set(rows.columns):
        # The description is the one text that Vega hands on to a mark's element. `svg.tidy` reads it there.
        rows = rows.with_columns(note=pl.format("when {}|{}", *notes)).drop("tip", "when", strict=False)
        channels["description"] = field("note", "nominal")
    return [
        alt.Chart(
            inline(rows.drop("panel", strict=False)), mark=mark, encoding=alt.FacetedEncoding(**channels)
        )
    ]


def chart(layers: list[Any], title: str, width: int, height: int) -> Any:
    heading = wrapped(title, (width - 14) * 0.9)
    whole = alt.LayerChart(width=width, height=height, title=heading or alt.Undefined)
    whole.layer = layers
    return whole


def conditions(rows: pl.DataFrame, parameters: Sequence[str]) -> pl.DataFrame:
    """With the states of the sliders in which each row shows."""
    parts = [
        pl.lit(name + sign) + pl.col(column).cast(pl.Int64).cast(pl.String)
        for name in parameters
        for column, sign in ((name, "="), (f"{name}_from", ">="))
        if column in rows.columns
    ]
    return rows.with_columns(when=pl.concat_str(parts, separator=" ", ignore_nulls=True)) if parts else rows


def with_tips(rows: pl.DataFrame, x: Axis, value: Axis, more: Mapping[str, str] = {}) -> pl.DataFrame:
    """With each row's tooltip. `more` names further columns to give."""

    def tip(row: dict[str, Any]) -> str:
        lines, place, estimate, se = [row["series"]], row["x"], row["estimate"], row["se"]
        if place is not None:
            text = place if isinstance(place, str) else x.text(place)
            lines = [*lines, f"{x.title}: {text}" if x.title else text]
        digits = min(8, max(3, 2 + int(math.log10(abs(estimate) / se)))) if se and estimate else 4
        lines.append(f"{value.title or 'Estimate'}: {value.text(estimate, digits)}")
        if None not in (ends := (row["lower"], row["upper"])):
            kind = "±2 standard errors" if se and ends[1] == estimate + 2 * se else "Interval"
            lines.append(f"{kind}: {' to '.join(value.text(end, digits) for end in ends)}")
        lines += [f"{name}: {wording.amount(row[key])}" for key, name in more.items()]
        return "\n".join(dict.fromkeys(lines))

    return rows.with_columns(tip=pl.Series(map(tip, rows.iter_rows(named=True)), dtype=pl.String))


def side_by_side(rows: pl.DataFrame, step: float) -> pl.DataFrame:
    """With a `shift` in pixels that keeps the series of one place from hiding each other."""
    return rows.with_columns(shift=((pl.int_range(pl.len()) - (pl.len() - 1) / 2) * step).over("x"))
