"""The sums that the losses need: of a resample's cells, and of a node."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.tree.intrinsics import AHEAD, UNCACHED, integer, prefetch, unlikely
from bagstudy.tree.table import Table, exposure_of
from bagstudy.tree.workspace import Items

MAX_ERROR_GROWTH = 64  # subtraction may magnify the rounding error of a node's sums by this factor
FEW_CELLS = 32  # a node with no more cells is always added up directly
ROUNDING = 1e-14


@inline
def of_cells(table: Table, origin: float, row_counts: NDArray, cells: Items) -> None:
    """Give each cell the weight, the total and the count of its rows in the resample."""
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
    weight, total, abs_total, count = 0.0, 0.0, 0.0, integer(0)
    for i, cell in enumerate(own):
        if unlikely(i + UNCACHED < len(own)):
            prefetch(cells.sums, own[np.uint64(i + AHEAD)])
            prefetch(cells.counts, own[np.uint64(i + AHEAD)])
        weight += cells.sums[cell]["weight"]
        total += cells.sums[cell]["total"]
        abs_total += abs(cells.sums[cell]["total"])
        count += cells.counts[cell]
    node["weight"], node["total"], node["abs_total"], node["count"], node["error_growth"] = (
        weight,
        total,
        abs_total,
        count,
        1,
    )


@inline
def subtract(parent: np.void, sibling: np.void, node: np.void) -> bool:
    """Give the node its parent's sums minus its sibling's, and say whether they are precise enough."""
    node["weight"], node["total"] = parent["weight"] - sibling["weight"], parent["total"] - sibling["total"]
    node["abs_total"], node["count"] = (
        parent["abs_total"] - sibling["abs_total"],
        parent["count"] - sibling["count"],
    )
    if node["stop"] - node["start"] <= FEW_CELLS or node["weight"] <= 0 or node["abs_total"] <= 0:
        return False
    node["error_growth"] = parent["error_growth"] * max(
        parent["weight"] / node["weight"], parent["abs_total"] / node["abs_total"]
    )
    return node["error_growth"] < MAX_ERROR_GROWTH


@inline
def have_equal_means(cells: Items, own: NDArray) -> bool:
    """Do these cells all have the same mean, but for rounding?"""
    sums = cells.sums
    mean = sums[own[0]]["total"] / sums[own[0]]["weight"]
    for cell in own[1:]:
        if abs(sums[cell]["total"] - mean * sums[cell]["weight"]) > ROUNDING * abs(sums[cell]["total"]):
            return False
    return True
