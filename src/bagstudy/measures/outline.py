"""The top of a fitted tree, as a table that can be drawn."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from bagstudy.measures.groupings import OUTSIDE, Grouping
from bagstudy.sources.dataset import Dataset
from bagstudy.sources.samples import FEWEST_ROWS
from bagstudy.tree import Node

DEPTH = 3
NAMED_LEVELS = 4


@dataclass
class _Branch:
    rule: str
    rows: np.ndarray
    has_split: bool  # in the fitted tree
    children: list["_Branch"] = field(default_factory=list)
    is_open: bool = False  # whether its children are shown


class Outline(Grouping):
    """The training rows of the first fold, grouped by its tree."""

    def __init__(self, dataset: Dataset, training: np.ndarray, nodes: list[Node]) -> None:
        self.dataset, self.nodes, self.ends = dataset, nodes, OUTSIDE
        self.codes = np.full(len(dataset.rows), OUTSIDE, dtype=np.int32)
        self.root = self._branch(nodes[0], training, "all training rows", 0)
        self.is_shown = False

    def offers(self) -> Iterator[Sequence[int]]:
        yield range(1, self.ends + 1)
        self.is_shown = self.admitted
        waiting = deque([self.root] * self.is_shown)
        while waiting:
            if (branch := waiting.popleft()).children:
                yield np.unique(self.codes[branch.children[0].rows]).tolist()
                branch.is_open = self.admitted
                waiting += branch.children * branch.is_open

    def frame(self) -> pl.DataFrame | None:
        """The nodes in reading order, each with the rule that leads to it."""
        lines: list[dict[str, Any]] = []

        def visit(branch: _Branch, depth: int, parent: int | None) -> None:
            line = {
                "line": (here := len(lines)),
                "parent": parent,
                "depth": depth,
                "rule": branch.rule,
                "rows": len(branch.rows),
            }
            lines.append(
                line | self._response(branch.rows) | {"goes_on": branch.has_split and not branch.is_open}
            )
            for child in branch.children * branch.is_open:
                visit(child, depth + 1, here)

        visit(self.root, 0, None)
        return pl.DataFrame(lines, schema_overrides={"parent": pl.Int64}) if self.is_shown else None

    def _branch(self, node: Node, rows: np.ndarray, rule: str, depth: int) -> _Branch:
        branch = _Branch(rule, rows, node.left is not None)
        if node.left is None or node.right is None or depth == DEPTH:
            self.codes[rows] = self.ends = self.ends + 1
            return branch
        column = self.dataset.sample.x[rows, node.feature]
        left = np.isin(column, node.left_levels) if node.left_levels is not None else column <= node.threshold
        left[np.isnan(column)] = node.missing_left
        for child, side, sign in ((node.left, left, "≤"), (node.right, ~left, ">")):
            branch.children.append(
                self._branch(self.nodes[child], rows[side], self._rule(node, column[side], sign), depth + 1)
            )
        return branch

    def _response(self, rows: np.ndarray) -> dict[str, Any]:
        y = self.dataset.sample.y[rows]
        if self.dataset.classes:
            counts = np.bincount(y.astype(np.int64))
            return {"estimate": counts.max() / len(y), "class": self.dataset.classes[counts.argmax()]}
        return {"estimate": np.average(y, weights=self.dataset.sample.weight[rows])}

    def _rule(self, node: Node, values: np.ndarray, sign: str) -> str:
        name, labels, _ = self.dataset.encoding.columns[node.feature or 0]
        known = values[~np.isnan(values)]
        missing = " or missing" if len(known) < len(values) else ""
        if not len(known):
            return f"{name} missing"
        if not labels:
            return (
                f"{name} known"
                if node.threshold == np.inf
                else f"{name} {sign} {node.threshold:.6g}{missing}"
            )
        counts = np.bincount(known.astype(np.int64))
        common = np.argsort(-counts, kind="stable")[:NAMED_LEVELS]
        named = sorted((labels[code] for code in common if counts[code] >= FEWEST_ROWS), key=reading_order)
        rest = int(np.count_nonzero(counts)) - len(named)
        return f"{name}: {', '.join(named + [f'{rest} more'] * (rest > 0))}{missing}"


def reading_order(level: str) -> list[str | float]:
    """Sorts levels as a reader expects them, with Usage2 before Usage10."""
    parts = re.split(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)", level.casefold())
    return [float(part) if at % 2 else part for at, part in enumerate(parts)]
