"""Prune a grown tree by cost-complexity."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree import losses
from bagstudy.tree.table import Table, exposure_of
from bagstudy.tree.workspace import Parameters, Workspace

ROUNDING = 1e-12  # means that differ by less than this, relative to their size, are equal


@inline
def prediction(params: Parameters, node: np.void, overall: float) -> float:
    return losses.leaf_value(params.family, node["weight"], node["total"], params.prior, overall)


@inline
def prune(table: Table, params: Parameters, work: Workspace, row_counts: NDArray, size: int) -> None:
    """Keep the smallest subtree that minimises deviance + cp · (the root's deviance) · leaves.

    From the leaves up, a node's gain becomes what its best subtree saves, net of that price per split.
    """
    family, overall = params.family, work.nodes[0]["total"] / work.nodes[0]["weight"]
    price = params.cp * _root_deviance(table, params, row_counts, overall) if params.cp and size > 1 else 0.0
    for index in range(size - 1, -1, -1):
        node, saving = work.nodes[index], 0.0
        if node["child"]:
            mu, saving = prediction(params, node, overall), -price
            for child in work.nodes[node["child"] : node["child"] + 2]:
                own = prediction(params, child, overall)
                saving += child["gain"]
                if abs(own - mu) > ROUNDING * abs(mu):
                    saving += losses.deviance(family, child["weight"], child["total"], mu)
                    saving -= losses.deviance(family, child["weight"], child["total"], own)
        if saving <= 0:
            node["child"] = 0
        node["gain"] = max(saving, 0.0)


@inline
def _root_deviance(table: Table, params: Parameters, row_counts: NDArray, overall: float) -> float:
    result = 0.0
    for row in range(len(table.y)):
        if row_counts[row]:
            weight = row_counts[row] * exposure_of(table, row)
            result += losses.deviance(params.family, weight, weight * (table.y[row] - params.origin), overall)
    return result
