"""Axes that stay readable, down to errors that differ in the fifth decimal."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import altair as alt
import polars as pl


class Axis(NamedTuple):
    title: str | None
    log: bool = False
    zero: bool = False
    ticks: Sequence[float] | None = None
    format: str | None = None
    domain: tuple[float, float] | None = None


def spanning(rows: pl.DataFrame, title: str | None = "Prediction") -> Axis:
    """An axis that holds all these rows and their bands, for panels to share."""
    reach = 2 * pl.col("se").fill_nan(0).fill_null(0) if "se" in rows.columns else 0
    low, high = rows.select(
        low=(pl.col("estimate") - reach).min(), high=(pl.col("estimate") + reach).max()
    ).row(0)
    room = 0.04 * (high - low) or 1
    return Axis(title, domain=(low - room, high + room))


def scaled(channel: Any, field: str, axis: Axis, values: pl.Series, nice: bool = False) -> Any:
    scale: dict[str, Any] = {"zero": axis.zero, "nice": nice or channel is alt.Y}
    if axis.log:
        scale = {"type": "log", "nice": False, "padding": 8}
    elif axis.domain:
        scale |= {"domain": list(axis.domain), "nice": False}
    elif channel is alt.X and not axis.zero:
        scale["padding"] = 8
    labels = _labels(axis, float(values.abs().max() or 1))  # type: ignore[arg-type]
    return channel(f"{field}:Q", axis=labels | {"labelFlush": channel is alt.Y}, scale=scale)


def _labels(axis: Axis, largest: float) -> dict[str, Any]:
    """Small numbers are labelled in units of a power of ten, which the title gives."""
    labels: dict[str, Any] = {"title": axis.title, "tickCount": 5}
    if axis.ticks:
        labels |= {"values": list(axis.ticks), "tickCount": 100, "labelOverlap": "greedy"}
    if axis.format:
        return labels | {"format": axis.format}
    if largest >= 0.001:
        return labels
    power = math.floor(math.log10(largest))
    unit = f"× {10.0**power:.{-power}f}" if power > -7 else f"× 1e−{-power}"
    title = f"{axis.title} ({unit})" if axis.title else unit
    return labels | {"labelExpr": f"format(datum.value / 1e{power}, '~f')", "title": title}


def named(title: str | None, places: pl.Series) -> Any:
    """A horizontal axis of levels, slanted where they would not fit side by side."""
    slanted = places.unique().str.len_chars().clip(2).sum() > 30
    labels = {"title": title, "labelAngle": -50 if slanted else 0, "labelOverlap": False, "labelLimit": 110}
    return alt.X("x:N", sort=None, axis=labels)
