"""Split a category: order its levels by their mean, and cut that list."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree import cuts
from bagstudy.tree.cuts import Keys, LeftSums
from bagstudy.tree.table import Table
from bagstudy.tree.workspace import LEFT, RIGHT, Bins, Parameters

FEW_LEVELS = 8
MEAN_RESOLUTION = 2.0**-38.1  # means are rounded to this share of the node's mean |y|, so equal ones tie


@inline
def try_levels(
    table: Table,
    params: Parameters,
    node: np.void,
    feature: int,
    bins: Bins,
    order: NDArray,
    keys: Keys,
    subset: NDArray,
) -> None:
    """Try each cut of the levels in order of their mean. Missing values are one more level."""
    _order_by_mean(node, bins, order)
    cut = cuts.improve(params, node, bins.items, order, keys, LeftSums(0.0, 0.0, 0))
    if cut:
        node["feature"] = feature
        _record_subset(table, node, bins, order, cut, subset)


@inline
def _order_by_mean(node: np.void, bins: Bins, order: NDArray) -> None:
    """Sort the levels by mean and then by count, and give each its rank as its key.

    Levels that tie in both share a key, so no cut separates them and their names never matter.
    """
    unit, (sums, counts) = MEAN_RESOLUTION * node["abs_total"] / node["weight"], bins.items
    for entry in order:
        bins.keys[entry] = np.floor(sums[entry]["total"] / (sums[entry]["weight"] * unit) + 0.5)
    if len(order) > FEW_LEVELS:
        _sort_roughly(order, bins.keys[: len(order)], bins.buckets)
    _sort(order, bins.keys, counts)
    rank, previous = 0, (bins.keys[order[0]], counts[order[0]])
    for entry in order:
        own = (bins.keys[entry], counts[entry])
        rank += own != previous
        bins.keys[entry], previous = rank, own


@inline
def _record_subset(
    table: Table, node: np.void, bins: Bins, order: NDArray, cut: int, subset: NDArray
) -> None:
    """Store the cut as a bit per level. Levels that the node lacks go to the child with more rows."""
    left = 0
    for entry in order[:cut]:
        left += int(bins.items.counts[entry])
    larger_right = 2 * left < node["count"]
    for byte in range(len(subset)):
        subset[byte] = 255 * larger_right
    node["missing"] = RIGHT if larger_right else LEFT
    for entry in order[:cut] if larger_right else order[cut:]:
        level = table.bin_values[bins.listed[entry]]
        if level == np.inf:
            node["missing"] = LEFT if larger_right else RIGHT
        else:
            subset[int(level) >> 3] ^= 1 << (int(level) & 7)


@inline
def _sort_roughly(order: NDArray, keys: NDArray, starts: NDArray) -> None:
    """Deal the entries into equal buckets by key, which leaves `_sort` few branches to mispredict."""
    lowest = highest = keys[0]
    for key in keys:
        lowest, highest = min(lowest, key), max(highest, key)
    if not 0 < highest - lowest < np.inf:
        return
    density = (2 * len(keys) - 1) / (highest - lowest)
    for bucket in range(2 * len(keys) + 1):
        starts[bucket] = 0
    for key in keys:
        starts[np.uint64((key - lowest) * density) + np.uint64(1)] += 1
    for bucket in range(2 * len(keys)):
        starts[bucket + 1] += starts[bucket]
    for entry in range(len(keys)):
        own = np.uint64((keys[entry] - lowest) * density)
        order[starts[own]] = entry
        starts[own] += 1


@inline
def _sort(order: NDArray, keys: NDArray, counts: NDArray) -> None:
    """Shell's sort, by key and then by count."""
    gap = len(order)
    while gap > 1:
        gap = max(1, gap * 3 // 10)
        for at in range(gap, len(order)):
            item, to = order[at], at
            while to >= gap and (keys[item], counts[item]) < (keys[order[to - gap]], counts[order[to - gap]]):
                order[to] = order[to - gap]
                to -= gap
            order[to] = item
