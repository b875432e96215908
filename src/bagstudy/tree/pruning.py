"""Prune a grown tree by cost-complexity, under several limits in one pass.

Pruning k is the smallest subtree that minimises deviance + cpₖ · (the root's deviance) · leaves, among those
that split no node which is too small or too deep for it. From the leaves up,

    saving(node) = max(0, the split's drop in deviance - cpₖ · (the root's deviance) + Σ saving(child))

and it is 0 for a node that may not be split. A split stays if it and all splits above it save something.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree import losses
from bagstudy.tree.table import Table, exposure_of
from bagstudy.tree.workspace import Parameters

ROUNDING = 1e-12  # means that differ by less than this, relative to their size, are equal
MIN_SPLIT, MAX_DEPTH, CP = range(3)


def limits_of(prunings: Sequence[Parameters]) -> NDArray[np.float64]:
    """The rows MIN_SPLIT, MAX_DEPTH and CP, with a column per pruning."""
    return np.array([(params.min_split, params.max_depth, params.cp) for params in prunings], float).T.copy()


@inline
def prediction(params: Parameters, node: np.void, overall: float) -> float:
    return losses.leaf_value(params.family, node["weight"], node["total"], params.prior, overall)


@inline
def prune(
    table: Table, params: Parameters, limits: NDArray, nodes: NDArray, row_counts: NDArray, savings: NDArray
) -> None:
    """Fill savings[node, pruning]."""
    overall, is_priced = nodes[0]["total"] / nodes[0]["weight"], False
    for cp in limits[CP]:
        is_priced |= cp > 0
    root_deviance = (
        _root_deviance(table, params, row_counts, overall) if is_priced and len(nodes) > 1 else 0.0
    )
    for index in range(len(nodes) - 1, -1, -1):
        node, own = nodes[index], savings[index]
        if not node["child"]:
            for k in range(len(own)):
                own[k] = 0.0
            continue
        mu, left, right = prediction(params, node, overall), node["child"], node["child"] + 1
        left_before, left_after = _deviances(params, nodes[left], mu, overall)
        right_before, right_after = _deviances(params, nodes[right], mu, overall)
        count, depth = float(node["count"]), float(node["depth"])
        for k in range(len(own)):
            saving = savings[left, k] - limits[CP, k] * root_deviance + left_before - left_after
            saving = saving + savings[right, k] + right_before - right_after
            may_split = (count >= limits[MIN_SPLIT, k]) & (depth < limits[MAX_DEPTH, k])
            own[k] = saving if may_split & (saving > 0) else 0.0


@inline
def _deviances(params: Parameters, child: np.void, mu: float, overall: float) -> tuple[float, float]:
    """A child's deviance under its parent's prediction mu, and under its own. Both are 0 if these agree."""
    own, weight, total = prediction(params, child, overall), child["weight"], child["total"]
    if abs(own - mu) <= ROUNDING * abs(mu):
        return 0.0, 0.0
    return losses.deviance(params.family, weight, total, mu), losses.deviance(
        params.family, weight, total, own
    )


@inline
def _root_deviance(table: Table, params: Parameters, row_counts: NDArray, overall: float) -> float:
    result = 0.0
    for row in range(len(table.y)):
        if row_counts[row]:
            weight = row_counts[row] * exposure_of(table, row)
            result += losses.deviance(params.family, weight, weight * (table.y[row] - params.origin), overall)
    return result
