"""Write a tree as rules that people can read."""

import math
from collections.abc import Sequence
from typing import Any

from bagstudy.tree import Node


def write_rules(
    nodes: list[Node], names: Sequence[str], categories: list[list[Any] | None], has_missing: list[bool]
) -> str:
    """A line per branch, indented by depth. `has_missing` is per feature, and describes the fit."""
    if nodes[0].value is not None:
        return f"always: {nodes[0].value:.7g}"
    lines, stack = [], [(0, -1, "")]
    while stack:
        index, depth, condition = stack.pop()
        node = nodes[index]
        if index:
            lines.append("    " * depth + condition + ("" if node.value is None else f": {node.value:.7g}"))
        if node.feature is not None and node.left and node.right:
            left, right = _conditions(
                node, names[node.feature], categories[node.feature], has_missing[node.feature]
            )
            stack += [(node.right, depth + 1, right), (node.left, depth + 1, left)]
    return "\n".join(lines)


def _conditions(node: Node, name: str, levels: list[Any] | None, has_missing: bool) -> list[str]:
    if node.threshold == math.inf:
        return [f"{name} is present", f"{name} is missing"]
    if levels is None:
        sides = [f"{name} <= {node.threshold:.10g}", f"{name} > {node.threshold:.10g}"]
    else:
        left = set(node.left_levels or ())
        sides = [
            _membership(name, [level for code, level in enumerate(levels) if (code in left) == on_left])
            for on_left in (True, False)
        ]
    if has_missing:
        side = 0 if node.missing_left else 1
        sides[side] = f"{sides[side]} or missing" if sides[side] else f"{name} is missing"
    return sides


def _membership(name: str, levels: list[Any]) -> str:
    return f"{name} in {{{', '.join(map(str, levels))}}}" if levels else ""
