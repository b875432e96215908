"""Find a node's best split."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree import cuts, histograms, streams
from bagstudy.tree.cuts import Keys, Side, key_of
from bagstudy.tree.levels import try_levels
from bagstudy.tree.machine import integer
from bagstudy.tree.table import BINNED, SORTED, Table
from bagstudy.tree.workspace import LARGER, LEFT, RIGHT, Items, Rules, Workspace, cells_of

# Shares of the highest ceiling. They are no simple fractions, which a ratio of gains might equal.
HOPES = (0.9713, 0.4713, 0.0)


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
            if turn == shuffled:  # one more step of a Fisher-Yates shuffle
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
        if table.kind[feature] == SORTED:
            cells = cells_of(work, node, table.place[feature])
            work.ceilings[feature] = cuts.ceiling(rules, node, work.cells, cells)
            highest = max(highest, work.ceilings[feature])
    return highest


@inline
def _try_feature(table: Table, rules: Rules, work: Workspace, index: int, feature: int) -> None:
    node, bins, place = work.nodes[index], work.bins, table.place[feature]
    if table.kind[feature] == BINNED:
        items, order = bins.items, bins.order[: histograms.list_bins(table, work, node, place)]
        keys = Keys(bins.key_column, table.first[:0], integer(0))
    else:
        items, order = work.cells, cells_of(work, node, place)
        keys = Keys(table.x, table.first if len(table.first) < len(table.y) else table.first[:0], feature)
    if table.levels[feature]:
        try_levels(table, rules, node, feature, bins, order, keys, work.subsets[index])
    else:
        _try_numbers(rules, node, feature, items, order, keys)


@inline
def _try_numbers(rules: Rules, node: np.void, feature: int, items: Items, order: NDArray, keys: Keys) -> None:
    """Try each threshold, with missing values (last in the order) on the right and then on the left."""
    present, weight, total, count = len(order), 0.0, 0.0, 0
    if key_of(keys, order[0]) == key_of(keys, order[-1]):
        return
    cut = cuts.improve(rules, node, items, order, keys, Side(0.0, 0.0, 0))
    while key_of(keys, order[present - 1]) == np.inf:
        present -= 1
        weight += items.sums[order[present]]["weight"]
        total += items.sums[order[present]]["total"]
        count += items.counts[order[present]]
    side = RIGHT if count else LARGER
    if count:
        other = cuts.improve(rules, node, items, order[:present], keys, Side(weight, total, count))
        if other:
            side, cut = LEFT, other
    if cut:
        low, high = key_of(keys, order[cut - 1]), key_of(keys, order[cut])
        middle = low / 2 + high / 2
        node["threshold"] = middle if low <= middle < high or high == np.inf else low
        node["feature"], node["missing"], node["cut"], node["present"] = feature, side, cut, present
