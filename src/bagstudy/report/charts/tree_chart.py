"""A fitted tree, drawn as an indented outline."""

import altair as alt
import polars as pl

from bagstudy.measures.case import TableCase
from bagstudy.report import wording
from bagstudy.report.charts import captions
from bagstudy.report.charts.figure import Figure, Panel
from bagstudy.report.charts.panels import inline
from bagstudy.report.charts.style import GREY, INK, SERIES


def tree_outline(case: TableCase) -> Figure | None:
    if (rows := case.outline) is None or len(rows) == 1:
        return None
    values = [wording.number(value) for value in rows["estimate"]]
    if "class" in rows.columns:
        values = [
            f"{label} ({wording.percent(share)})" for label, share in rows.select("class", "estimate").rows()
        ]
    texts = [f"{value}   ·   {count:,} rows" for value, count in zip(values, rows["rows"], strict=True)]
    drawn = rows.with_columns(
        value=pl.Series(texts),
        rule=pl.col("rule") + pl.when("goes_on").then(pl.lit("  …")).otherwise(pl.lit("")),
    )
    drawn = drawn.select("line", "parent", "depth", "rule", "value", "estimate")
    x, y = alt.Scale(domain=[-0.4, 18], nice=False), alt.Scale(domain=[len(rows) - 0.5, -0.5], nice=False)
    base = (
        alt.Chart(inline(drawn))
        .transform_calculate(before="datum.depth - 1", start="datum.parent + 0.3")
        .encode(alt.Y("line:Q", scale=y, axis=None))
    )
    branches, here, before = (
        base.transform_filter("datum.depth > 0"),
        alt.X("depth:Q", scale=x, axis=None),
        alt.X("before:Q", scale=x, axis=None),
    )
    shade = alt.Fill(
        "estimate:Q",
        scale=alt.Scale(range=["#ffffff", SERIES["single"].colour], interpolate="rgb"),
        legend=None,
    )
    tips = [alt.Tooltip("rule:N", title="Rule"), alt.Tooltip("value:N", title="Value")]
    layers = [
        branches.mark_rule(color="#b6bbc3").encode(before, y2="start:Q"),
        branches.mark_rule(color="#b6bbc3").encode(before, x2="depth:Q"),
        base.mark_point(size=110, opacity=1, stroke=SERIES["single"].colour, strokeWidth=1).encode(
            here, shade, tooltip=tips
        ),
        base.mark_text(align="left", dx=11, fontSize=12, color=INK, limit=320).encode(
            here, text="rule:N", tooltip=tips
        ),
        base.mark_text(align="right", fontSize=12, color=GREY, limit=160).encode(
            x=alt.value("width"), text="value:N"
        ),
    ]
    what = "most frequent class" if "class" in rows.columns else f"mean {captions.unit(case)}"
    caption = (
        f"The top of the best single tree, as fitted to the "
        f"{'first fold’s ' * (case.replicates > 1)}training rows, with each "
        f"node's {what}. “…” marks a branch that goes on, or whose next split would show too few rows."
    )
    return Figure(
        "tree",
        "The best single tree",
        caption,
        [Panel(alt.layer(*layers).properties(height=20 * len(rows)), rows)],
        fixed=True,
    )
