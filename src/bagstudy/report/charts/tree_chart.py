"""A fitted tree, drawn as an indented outline."""

from typing import Any

import polars as pl

from bagstudy.measures.case import TableCase
from bagstudy.report import labels, wording
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import wrapped
from bagstudy.report.charts.figure import Figure, Panel
from bagstudy.report.charts.layers import chart, field, layer
from bagstudy.report.charts.style import LETTER, SERIES

INDENT, LINE, GAP = 20, 15, 7  # pixels


def tree_outline(case: TableCase) -> Figure | None:
    if (rows := case.outline) is None or len(rows) == 1:
        return None
    has_classes, ends = "class" in rows.columns, rows.filter(~pl.col("line").is_in(rows["parent"].implode()))
    what, going_on = "Most frequent class" if has_classes else captions.mean(case), ends["goes_on"].sum()
    value = "share of events" if case.event else f"average of {labels.target(case)}"
    value += ", and darker dots have higher values."
    held = "held-out period" if case.source.validation.time else "fold"
    caption = captions.join(
        "Each dot is a group of rows, and the two dots that branch from it split it in two.",
        "The arrow points to the group's",
        "most frequent class, with the share of its rows in that class." if has_classes else value,
        f"This is the tree that predicted the first {held}." * (case.replicates > 1),
        "All of the tree is shown."
        if not going_on
        else f"Only its top is shown: {'all' if going_on == len(ends) else going_on} of the {len(ends)} "
        f"last groups {'is' if going_on == 1 else 'are'} split again.",
    )
    names = {"line": "Group", "parent": "Part of group", "depth": "Depth", "rule": "Rule", "class": what}
    names |= {"estimate": "Share in that class" if has_classes else what}
    panel = Panel(lambda width: _outline(rows, width), rows, names | {"goes_on": "Splits again"})
    return Figure("tree", "The first splits of the best single tree", caption, [panel])


def _outline(rows: pl.DataFrame, width: int) -> Any:
    """A node's value follows its rule, on the same line if there is room."""
    nodes: list[dict[str, Any]] = []
    texts, y = [], LINE / 2
    for node in rows.iter_rows(named=True):
        value = wording.amount(node["estimate"])
        if "class" in node:
            value = f"{node['class']} ({wording.percent(node['estimate'])})"
        x, parent = 6 + INDENT * node["depth"], nodes[node["parent"]] if node["depth"] else None
        branch = {"from_x": parent["x"], "from_y": parent["y"] + 6} if parent else {}
        shade = 0 if "class" in node else node["estimate"]
        nodes.append({"x": x, "y": y, "shade": shade} | branch)
        room, value = width - x - 30, f"{value} in {node['rows']:,} rows"
        lines = [f"{node['rule']}  →  {value}"]
        if len(lines[0]) * LETTER > room:
            lines = [*(wrapped(node["rule"], room) or []), *(wrapped(f"→  {value}", room) or [])]
        texts += [(x + 11, y + LINE * at, line) for at, line in enumerate(lines)]
        y += LINE * len(lines) + GAP
    placed, colour = pl.DataFrame(nodes), SERIES["single"].colour
    x, down, before = (field(name) | {"scale": None, "axis": None} for name in ("x", "y", "from_x"))
    branches, rule = placed.drop_nulls("from_x"), {"type": "rule", "color": "#b6bbc3"}
    fill = field("shade") | {"scale": {"range": ["#ffffff", colour], "interpolate": "rgb", "zero": False}}
    words = pl.DataFrame(texts, {"x": float, "y": float, "text": str}, orient="row")
    layers = [
        *layer(branches, rule, x=before, y=down, y2={"field": "from_y"}),
        *layer(branches, rule, x=before, y=down, x2={"field": "x"}),
        *layer(
            placed,
            {"type": "point", "size": 110, "opacity": 1, "stroke": colour, "strokeWidth": 1},
            x=x,
            y=down,
            fill=fill,
        ),
        *layer(words, {"type": "text", "align": "left"}, x=x, y=down, text=field("text", "nominal")),
    ]
    return chart(layers, "", width, int(y - LINE))
