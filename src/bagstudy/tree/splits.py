"""Find a node's best split."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.tree import losses, streams
from bagstudy.tree.table import Table
from bagstudy.tree.workspace import LARGER, LEFT, RIGHT, Items, Rules, Workspace, cells_of

TIE = 1 + 1e-10  # gains closer than this are equal, so rounding never decides between them


@step
def find_split(table: Table, rules: Rules, work: Workspace, index: int) -> None:
    """Record the best split in the node. Features come in random order, and the first wins a tie."""
    node = work.nodes[index]
    streams.shuffle(work.stream, work.features)
    for feature in work.features:
        missing = table.offsets[feature + 1] - table.offsets[feature] - 1
        if table.line[feature] >= 0:
            cells = cells_of(work, node, table.line[feature])
            _try_numbers(rules, node, feature, work.cells, cells, table.ranks[feature], missing)
            continue
        cells = cells_of(work, node, len(table.order) - 1)
        filled = work.filled[: _fill_bins(work, cells, table.ranks[feature])]
        _sort_bins(work.bins, filled, table.levels[feature] > 0)
        if table.levels[feature]:
            _try_levels(rules, work, index, feature, filled, missing)
        else:
            for rank in filled:
                work.bin_ranks[rank] = rank
            _try_numbers(rules, node, feature, work.bins, filled, work.bin_ranks, missing)
        for rank in filled:
            work.bins.sums[rank]["weight"] = work.bins.sums[rank]["total"] = work.bins.counts[rank] = 0


@inline
def _try_numbers(
    rules: Rules, node: np.void, feature: int, items: Items, order: NDArray, ranks: NDArray, missing: int
) -> None:
    """Try each threshold, with missing values (last in the order) on the right and then on the left."""
    present, weight, total, count = len(order), 0.0, 0.0, 0
    while present and ranks[order[present - 1]] == missing:
        present -= 1
        weight += items.sums[order[present]]["weight"]
        total += items.sums[order[present]]["total"]
        count += items.counts[order[present]]
    cut = _scan(rules, node, items, order, ranks, 0.0, 0.0, 0)
    side = RIGHT if count else LARGER
    if count:
        other = _scan(rules, node, items, order[:present], ranks, weight, total, count)
        if other:
            side, cut = LEFT, other
    if cut:
        node["feature"], node["missing"] = feature, side
        node["low"], node["high"] = ranks[order[cut - 1]], ranks[order[cut]]


@step
def _try_levels(
    rules: Rules, work: Workspace, index: int, feature: int, order: NDArray, missing: int
) -> None:
    """Try each cut of the levels in order of their mean. Missing values are one more level."""
    node, subset, rank = work.nodes[index], work.subsets[index], 0
    for at in range(len(order)):
        rank += at > 0 and _precedes(work.bins, order[at - 1], order[at], True)
        work.bin_ranks[order[at]] = rank
    cut = _scan(rules, node, work.bins, order, work.bin_ranks, 0.0, 0.0, 0)
    if not cut:
        return
    left = 0
    for level in order[:cut]:
        left += int(work.bins.counts[level])
    larger_right = 2 * left < node["count"]
    for byte in range(len(subset)):
        subset[byte] = 255 * larger_right
    node["feature"], node["missing"] = feature, RIGHT if larger_right else LEFT
    for level in order[:cut] if larger_right else order[cut:]:
        if level == missing:
            node["missing"] = LEFT if larger_right else RIGHT
        else:
            subset[level >> 3] ^= 1 << (level & 7)


@step
def _scan(
    rules: Rules,
    node: np.void,
    items: Items,
    order: NDArray,
    ranks: NDArray,
    weight: float,
    total: float,
    count: int,
) -> int:
    """Move items to a left child that starts with these sums, and raise the node's gain where a cut can.

    Returns how many items the best such cut sends left, or 0.
    """
    first, last, right = 0, len(order), 0
    while first < last and count + items.counts[order[first]] < rules.min_leaf:
        count += items.counts[order[first]]
        weight += items.sums[order[first]]["weight"]
        total += items.sums[order[first]]["total"]
        first += 1
    while first < last and right < rules.min_leaf:
        last -= 1
        right += items.counts[order[last]]
    family, mean = rules.family, node["total"] / node["weight"]
    all_weight, all_total, bar, cut = node["weight"], node["total"], node["gain"] * TIE, 0
    for at in range(np.uint64(first), np.uint64(last)):
        item = order[at]
        weight += items.sums[item]["weight"]
        total += items.sums[item]["total"]
        excess = total - weight * mean
        a = losses.spread(family, weight, total, mean)
        b = losses.spread(family, all_weight - weight, all_total - total, mean)
        if excess * excess * (a + b) > bar * a * b and ranks[item] != ranks[order[at + np.uint64(1)]]:
            gain = losses.deviance(family, weight, total, mean)
            gain += losses.deviance(family, all_weight - weight, all_total - total, mean)
            if gain > bar and weight < all_weight:
                node["gain"], bar, cut = max(gain, 0.0), gain * TIE, int(np.int64(at)) + 1
    return cut


@step
def _fill_bins(work: Workspace, cells: NDArray, ranks: NDArray) -> int:
    filled = 0
    for cell in cells:
        rank = ranks[cell]
        work.filled[filled] = rank
        filled += work.bins.counts[rank] == 0
        work.bins.sums[rank]["weight"] += work.cells.sums[cell]["weight"]
        work.bins.sums[rank]["total"] += work.cells.sums[cell]["total"]
        work.bins.counts[rank] += work.cells.counts[cell]
    return filled


@inline
def _precedes(bins: Items, a: int, b: int, by_mean: bool) -> bool:
    if not by_mean:
        return a < b
    mean_a = bins.sums[a]["total"] / bins.sums[a]["weight"]
    mean_b = bins.sums[b]["total"] / bins.sums[b]["weight"]
    return mean_a < mean_b or (mean_a == mean_b and bins.counts[a] < bins.counts[b])


@step
def _sort_bins(bins: Items, order: NDArray, by_mean: bool) -> None:
    gap = len(order)
    while gap > 1:
        gap = max(1, gap * 3 // 8)
        for at in range(gap, len(order)):
            item, to = order[at], at
            while to >= gap and _precedes(bins, item, order[to - gap], by_mean):
                order[to] = order[to - gap]
                to -= gap
            order[to] = item
