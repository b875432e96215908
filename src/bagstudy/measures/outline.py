"""The top of a fitted tree, as a table that can be drawn."""

from typing import Any

import numpy as np
import polars as pl

from bagstudy.measures.diagnostics import FEWEST_SHOWN
from bagstudy.sources.samples import Dataset
from bagstudy.tree import Node

DEPTH = 4
NAMED_LEVELS = 4


def outline(dataset: Dataset, training: np.ndarray, nodes: list[Node]) -> pl.DataFrame:
    """The nodes of the first fold's tree in reading order, each with the rule that leads to it."""
    lines: list[dict[str, Any]] = []

    def visit(node: Node, rows: np.ndarray, rule: str, depth: int, parent: int | None) -> None:
        line = {"line": len(lines), "parent": parent, "depth": depth, "rule": rule, "rows": len(rows)}
        lines.append(line | _response(dataset, rows) | {"goes_on": node.left is not None})
        if node.left is None or node.right is None or node.feature is None or depth == DEPTH:
            return
        column = dataset.sample.x[rows, node.feature]
        left = np.isin(column, node.left_levels) if node.left_levels is not None else column <= node.threshold
        left[np.isnan(column)] = node.missing_left
        if min(left.sum(), (~left).sum()) < FEWEST_SHOWN:
            return
        lines[-1]["goes_on"], here = False, len(lines) - 1
        for child, side, sign in ((node.left, left, "≤"), (node.right, ~left, ">")):
            visit(nodes[child], rows[side], _rule(dataset, node, column[side], sign), depth + 1, here)

    visit(nodes[0], training, "all training rows", 0, None)
    return pl.DataFrame(lines, schema_overrides={"parent": pl.Int64})


def _response(dataset: Dataset, rows: np.ndarray) -> dict[str, Any]:
    y = dataset.sample.y[rows]
    if dataset.classes:
        counts = np.bincount(y.astype(np.int64))
        return {"estimate": counts.max() / len(y), "class": dataset.classes[counts.argmax()]}
    return {"estimate": np.average(y, weights=dataset.sample.weight[rows])}


def _rule(dataset: Dataset, node: Node, values: np.ndarray, sign: str) -> str:
    name, labels = list(dataset.levels.items())[node.feature or 0]
    known = values[~np.isnan(values)]
    missing = " or missing" if len(known) < len(values) else ""
    if not len(known):
        return f"{name} missing"
    if not labels:
        return f"{name} known" if node.threshold == np.inf else f"{name} {sign} {node.threshold:.6g}{missing}"
    counts = np.bincount(known.astype(np.int64))
    named = [
        labels[code]
        for code in np.argsort(-counts, kind="stable")[:NAMED_LEVELS]
        if counts[code] >= FEWEST_SHOWN
    ]
    rest = int(np.count_nonzero(counts)) - len(named)
    return f"{name}: {', '.join(sorted(named) + [f'{rest} more'] * (rest > 0))}{missing}"
