"""The sums that the losses need: of a resample's cells, and of a node."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.tree.machine import integer
from bagstudy.tree.table import Table, exposure_of
from bagstudy.tree.workspace import Items

MOST_DRIFT = 64  # sums come from a subtraction only while that magnifies their rounding by less than this
FEW_CELLS = 32  # and only for more cells than these
ROUNDING = 1e-14


@inline
def of_cells(table: Table, origin: float, row_counts: NDArray, cells: Items) -> None:
    sums, counts = cells
    if len(counts) == len(row_counts):  # each row is its own cell
        for row in range(len(counts)):
            weight = row_counts[row] * exposure_of(table, row)
            sums[row]["weight"], sums[row]["total"] = weight, weight * (table.y[row] - origin)
            counts[row] = row_counts[row]
        return
    for cell in range(len(counts)):
        sums[cell]["weight"] = sums[cell]["total"] = counts[cell] = 0
    for row in range(len(row_counts)):
        cell, weight = table.cell[row], row_counts[row] * exposure_of(table, row)
        sums[cell]["weight"] += weight
        sums[cell]["total"] += weight * (table.y[row] - origin)
        counts[cell] += row_counts[row]


@step
def add_up(cells: Items, own: NDArray, node: np.void) -> None:
    """Give the node the sums of its own cells."""
    weight, total, mass, count = 0.0, 0.0, 0.0, integer(0)
    for cell in own:
        weight += cells.sums[cell]["weight"]
        total += cells.sums[cell]["total"]
        mass += abs(cells.sums[cell]["total"])
        count += cells.counts[cell]
    node["weight"], node["total"], node["mass"], node["count"], node["drift"] = weight, total, mass, count, 1


@inline
def subtract(parent: np.void, sibling: np.void, node: np.void) -> bool:
    """Give the node its parent's sums minus its sibling's, and say whether they are good enough."""
    node["weight"], node["total"] = parent["weight"] - sibling["weight"], parent["total"] - sibling["total"]
    node["mass"], node["count"] = parent["mass"] - sibling["mass"], parent["count"] - sibling["count"]
    if node["stop"] - node["start"] <= FEW_CELLS or node["weight"] <= 0 or node["mass"] <= 0:
        return False
    node["drift"] = parent["drift"] * max(parent["weight"] / node["weight"], parent["mass"] / node["mass"])
    return node["drift"] < MOST_DRIFT


@inline
def are_alike(cells: Items, own: NDArray) -> bool:
    """Do these cells all have the same mean, but for rounding?"""
    sums = cells.sums
    mean = sums[own[0]]["total"] / sums[own[0]]["weight"]
    for cell in own[1:]:
        if abs(sums[cell]["total"] - mean * sums[cell]["weight"]) > ROUNDING * abs(sums[cell]["total"]):
            return False
    return True
