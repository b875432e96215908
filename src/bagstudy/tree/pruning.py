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
from bagstudy.families.family import BINOMIAL
from bagstudy.tree import losses
from bagstudy.tree.shrinkage import Prior, prediction
from bagstudy.tree.table import Table, exposure_of
from bagstudy.tree.workspace import Parameters

ROUNDING = 1e-12  # means that differ by less than this, relative to their size, are equal
MIN_SPLIT, MAX_DEPTH, CP = range(3)


def limits_of(prunings: Sequence[Parameters]) -> NDArray[np.float64]:
    """The rows MIN_SPLIT, MAX_DEPTH and CP, with a column per pruning."""
    return np.array([(params.min_split, params.max_depth, params.cp) for params in prunings], float).T.copy()


@inline
def prune(
    table: Table,
    params: Parameters,
    limits: NDArray,
    nodes: NDArray,
    row_counts: NDArray,
    prior: Prior,
    savings: NDArray,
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
        mu, left, right = prediction(params, node, prior), node["child"], node["child"] + 1
        unit = losses.unit(params.loss, mu)
        left_before, left_after = _deviances(params, nodes[left], mu, unit, prior)
        right_before, right_after = _deviances(params, nodes[right], mu, unit, prior)
        count, depth = float(node["count"]), float(node["depth"])
        for k in range(len(own)):
            saving = savings[left, k] - limits[CP, k] * root_deviance + left_before - left_after
            saving = saving + savings[right, k] + right_before - right_after
            may_split = (count >= limits[MIN_SPLIT, k]) & (depth < limits[MAX_DEPTH, k])
            own[k] = saving if may_split & (saving > 0) else 0.0


@inline
def _deviances(
    params: Parameters, child: np.void, mu: float, unit: float, prior: Prior
) -> tuple[float, float]:
    """A child's deviance under its parent's prediction mu, and under its own. Both are 0 if these agree."""
    own, weight, total = prediction(params, child, prior), child["weight"], child["total"]
    if abs(own - mu) <= ROUNDING * abs(mu):
        return 0.0, 0.0
    before = unit * losses.deviance(params.loss, weight, total, mu)
    return before, losses.unit(params.loss, own) * losses.deviance(params.loss, weight, total, own)


@inline
def _root_deviance(table: Table, params: Parameters, row_counts: NDArray, overall: float) -> float:
    """Binomial rows of one class, which are usually all of them, share two logarithms."""
    result, loss = 0.0, params.loss
    of_class = losses.deviance(loss, 1.0, 0.0, overall), losses.deviance(loss, 1.0, 1.0, overall)
    for row in range(len(table.y)):
        if row_counts[row]:
            y, weight = table.y[row], row_counts[row] * exposure_of(table, row)
            if loss.family == BINOMIAL and y * (1 - y) == 0:
                result += weight * (y * of_class[1] + (1 - y) * of_class[0])
            else:
                result += losses.deviance(loss, weight, weight * (y - params.origin), overall)
    return result * losses.unit(loss, overall)
