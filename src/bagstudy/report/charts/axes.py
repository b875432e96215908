"""Axes that stay readable, down to errors that differ in the fifth decimal."""

import json
import math
import re
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import altair as alt
import polars as pl

from bagstudy.report import wording
from bagstudy.report.charts.style import LETTER

LONGEST_LEVEL = 28  # characters in a name that is turned. A tooltip has the whole name.


class Axis(NamedTuple):
    title: str | None
    log: bool = False
    zero: bool = False
    ticks: Sequence[float] | None = None
    format: str | None = None
    domain: tuple[float, float] | None = None
    labels: str | None = None  # a Vega expression for a tick's lines of text

    def text(self, value: float, digits: int = 4) -> str:
        """A value on this axis, in words."""
        if (self.format or "").endswith("%"):
            return wording.share(value)
        return wording.amount(value, digits)


def with_ends(rows: pl.DataFrame) -> pl.DataFrame:
    """With the `lower` and `upper` ends of bands and bars: those given, or else two standard errors away."""
    rows = pl.concat(
        [rows, pl.DataFrame(schema=dict.fromkeys(("se", "lower", "upper"), float))], how="diagonal_relaxed"
    )
    reach = pl.when(pl.col("se").fill_nan(None) > 0).then(2 * pl.col("se"))
    return rows.with_columns(
        pl.col("lower").fill_null(pl.col("estimate") - reach),
        pl.col("upper").fill_null(pl.col("estimate") + reach),
    )


def spanning(rows: pl.DataFrame, title: str | None = "Prediction") -> Axis:
    """An axis that holds all these rows and their bands, for panels to share."""
    values = with_ends(rows).select("estimate", "lower", "upper").unpivot()["value"].fill_nan(None)
    low, high = values.to_frame().select(low=pl.min("value"), high=pl.max("value")).row(0)
    room = 0.04 * (high - low) or 1
    return Axis(title, domain=(low - room, high + room))


def wrapped(text: str | None, pixels: float) -> list[str] | None:
    """In lines that fit."""
    return textwrap.wrap(text or "", max(12, int(pixels / LETTER))) or None


def scaled(channel: Any, axis: Axis, values: pl.Series, room: int, field: str = "estimate") -> Any:
    """`room` is the length of the axis in pixels, roughly."""
    scale: dict[str, Any] = {"zero": axis.zero, "nice": field != "x"}
    if axis.log:
        scale = {"type": "log", "nice": False, "padding": 8}
    elif axis.domain:
        scale |= {"domain": list(axis.domain), "nice": False, "zero": False}
    elif field == "x" and not axis.zero and values.count():
        scale["domain"] = spanning(values.to_frame("estimate")).domain
    largest = max(map(abs, axis.domain)) if axis.domain else float(values.abs().max() or 1)  # type: ignore[arg-type]
    labels = _labels(axis, largest)
    labels["labelFlush"] = channel is alt.Y  # so that panels in a row line up
    labels["title"] = wrapped(labels["title"], room + 30)
    if channel is alt.X:
        labels["labelSeparation"] = 6
        labels["tickCount"] = 100 if axis.ticks else max(3, min(6, room // 60))
    return channel(field=field, type="quantitative", axis=labels, scale=scale)


def _labels(axis: Axis, largest: float) -> dict[str, Any]:
    labels: dict[str, Any] = {"title": axis.title, "tickCount": 5}
    if axis.ticks:
        labels |= {"values": list(axis.ticks), "tickCount": 100, "labelOverlap": "greedy"}
    if axis.labels:
        return labels | {"labelExpr": axis.labels}
    if axis.format:
        # Without a precision, Vega takes as many decimals as tell the ticks apart.
        own = axis.ticks or axis.log
        return labels | {"format": axis.format if own else re.sub(r"\.\d+~?(?=[%f])", "", axis.format)}
    if largest >= 1e7:
        return labels | {
            "labelExpr": "format(datum.value / 1e6, ',~f')",
            "title": f"{axis.title}, in millions",
        }
    if largest >= 1e-4 or axis.log:
        return labels
    power = math.floor(math.log10(largest))
    unit = f"in units of {wording.number(10.0**power, 1, -6)}"
    title = f"{axis.title}, {unit}" if axis.title else wording.capitalised(unit)
    return labels | {"labelExpr": f"format(datum.value / 1e{power}, '~f')", "title": title}


def named(title: str | None, places: pl.Series, room: int) -> Any:
    """A horizontal axis of levels. Names that would not fit side by side are wrapped, or else turned."""
    names = places.drop_nulls().unique(maintain_order=True).to_list()
    step, longest = room / max(1, len(names)), max(map(len, names), default=0) * LETTER
    labels: dict[str, Any] = {"title": wrapped(title, room), "labelAngle": 0, "labelOverlap": step < 11}
    if longest + 4 > step >= 80:
        lines = json.dumps([wrapped(name, step - 8) for name in names])
        labels["labelExpr"] = f"{lines}[indexof({json.dumps(names)}, datum.value)] || datum.label"
    elif longest + 4 > step:
        angle = -45 if step >= 20 and longest < 100 else -90
        labels |= {"labelAngle": angle, "labelBaseline": "middle", "labelLimit": LONGEST_LEVEL * LETTER}
    return alt.X(field="x", type="nominal", sort=None, axis=labels)
