"""Find a node's best split."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree import cuts, histograms, streams
from bagstudy.tree.cuts import Side
from bagstudy.tree.table import Table
from bagstudy.tree.workspace import LARGER, LEFT, RIGHT, Bins, Items, Rules, Workspace, cells_of

HOPES = (0.9713, 0.4713, 0.0)  # shares of the highest ceiling; no simple fractions, which gains might equal
SAME_MEAN = 2.0**-30.1  # means of levels are equal within this share of the node's mean size


@inline
def find_split(table: Table, rules: Rules, work: Workspace, index: int, stream: np.uint64) -> None:
    """Record the best split in the node. Features come in random order, and the first wins a tie.

    The search first accepts only a gain near the highest of the features' ceilings, which rules out
    most features and nearly all cuts. It hopes for less if it finds none.
    """
    node, features = work.nodes[index], work.features
    is_pair = node["stop"] - node["start"] == 2  # then all splits are the same
    highest = 0.0 if is_pair else _find_ceilings(table, rules, work, node)
    shuffled = 0
    for hope in HOPES:
        node["gain"] = floor = hope * highest if hope * highest > 0 else -1.0
        for turn in range(len(features)):
            if turn == shuffled:
                pick = turn + streams.below(stream, turn, len(features) - turn)
                features[pick], features[turn] = features[turn], features[pick]
                shuffled += 1
            if is_pair or work.ceilings[features[turn]] > node["gain"] * cuts.TIE:
                _try_feature(table, rules, work, index, features[turn])
                if is_pair and node["gain"] > floor:
                    break
        if node["gain"] > floor or floor < 0:
            return


@inline
def _find_ceilings(table: Table, rules: Rules, work: Workspace, node: np.void) -> float:
    """Bound the gain of each sorted feature without missing values, and return the highest bound."""
    highest = 0.0
    for feature in range(len(work.ceilings)):
        if table.plain[feature]:
            work.ceilings[feature] = cuts.ceiling(
                rules, node, work.cells, cells_of(work, node, table.place[feature])
            )
            highest = max(highest, work.ceilings[feature])
    return highest


@inline
def _try_feature(table: Table, rules: Rules, work: Workspace, index: int, feature: int) -> None:
    node, bins, place = work.nodes[index], work.bins, table.place[feature]
    if not table.binned[feature]:
        _try_numbers(rules, node, feature, work.cells, cells_of(work, node, place), table.values[place])
        return
    order = bins.order[: histograms.list_bins(table, work, node, place)]
    if table.levels[feature]:
        _try_levels(table, rules, node, feature, bins, order, work.subsets[index])
    else:
        _try_numbers(rules, node, feature, bins.items, order, bins.keys)


@inline
def _try_numbers(
    rules: Rules, node: np.void, feature: int, items: Items, order: NDArray, values: NDArray
) -> None:
    """Try each threshold, with missing values (last in the order) on the right and then on the left."""
    present, weight, total, count = len(order), 0.0, 0.0, 0
    if values[order[0]] == values[order[-1]]:
        return
    cut = cuts.improve(rules, node, items, order, values, Side(0.0, 0.0, 0))
    while values[order[present - 1]] == np.inf:
        present -= 1
        weight += items.sums[order[present]]["weight"]
        total += items.sums[order[present]]["total"]
        count += items.counts[order[present]]
    side = RIGHT if count else LARGER
    if count:
        other = cuts.improve(rules, node, items, order[:present], values, Side(weight, total, count))
        if other:
            side, cut = LEFT, other
    if cut:
        low, high = values[order[cut - 1]], values[order[cut]]
        middle = low / 2 + high / 2
        node["threshold"] = middle if low <= middle < high or high == np.inf else low
        node["feature"], node["missing"] = feature, side


@inline
def _try_levels(
    table: Table, rules: Rules, node: np.void, feature: int, bins: Bins, order: NDArray, subset: NDArray
) -> None:
    """Try each cut of the levels in order of their mean. Missing values are one more level.

    Equal means are ordered by count, and levels equal in both stay together, so that names never matter.
    """
    unit = SAME_MEAN * node["mass"] / node["weight"]
    for entry in order:
        sums = bins.items.sums[entry]
        mean = np.floor(sums["total"] / (sums["weight"] * unit) + 0.5)
        bins.keys[entry] = mean + bins.items.counts[entry] / node["count"]
    _sort(order, bins.keys)
    cut = cuts.improve(rules, node, bins.items, order, bins.keys, Side(0.0, 0.0, 0))
    if cut:
        node["feature"] = feature
        _record_subset(table, node, bins, order, cut, subset)


@inline
def _record_subset(
    table: Table, node: np.void, bins: Bins, order: NDArray, cut: int, subset: NDArray
) -> None:
    """Send every level to the larger child, but for those of the smaller."""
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
def _sort(order: NDArray, keys: NDArray) -> None:
    """Shell's sort."""
    gap = len(order)
    while gap > 1:
        gap = max(1, gap * 3 // 10)
        for at in range(gap, len(order)):
            item, to = order[at], at
            while to >= gap and keys[item] < keys[order[to - gap]]:
                order[to] = order[to - gap]
                to -= gap
            order[to] = item
