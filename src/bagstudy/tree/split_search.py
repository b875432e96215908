"""Find a node's best split."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.families.family import NORMAL
from bagstudy.tree import cuts, histograms, ranks, splitmix, thresholds
from bagstudy.tree.cuts import Keys, LeftSums, key_of
from bagstudy.tree.intrinsics import integer, select
from bagstudy.tree.levels import try_levels
from bagstudy.tree.matrix import key
from bagstudy.tree.table import BINNED, SORTED, Table
from bagstudy.tree.workspace import LARGER, LEFT, RIGHT, Items, Parameters, Workspace, cells_of

# The least gain that each pass accepts, as a share of the highest bound. They avoid simple fractions, which a
# ratio of two gains might equal exactly.
FLOOR_SHARES = (0.9713, 0.4713, 0.0)


@inline
def find_split(table: Table, params: Parameters, work: Workspace, index: int, stream: np.uint64) -> None:
    """Record the best split in the node. Features come in random order, and the first wins a tie.

    The first pass accepts only a gain near the highest of the features' upper bounds, which rules out most
    features and nearly all cuts. If no cut passes, the search is repeated with a lower floor.
    """
    node, features = work.nodes[index], work.features
    is_pair = node["stop"] - node["start"] == 2  # then all splits are the same, and the first is taken
    drawn = len(features) if is_pair else _draw_features(table, params, work, node, stream)
    highest = 0.0 if is_pair else _bound_gains(table, params, work, node, drawn)
    for share in FLOOR_SHARES:
        node["gain"] = floor = share * highest if share * highest > 0 else -1.0
        for turn in range(drawn):
            if is_pair:
                _draw(table, params, work, node, turn, stream)
            if is_pair or work.gain_bounds[features[turn]] > node["gain"] * cuts.TIE:
                _try_feature(table, params, work, index, features[turn])
                if is_pair and node["gain"] > floor:
                    break
        if node["gain"] > floor or floor < 0:
            return


@inline
def _draw_features(
    table: Table, params: Parameters, work: Workspace, node: np.void, stream: np.uint64
) -> int:
    """Put `max_features` features first, and return their number.

    As in scikit-learn, the drawing goes on for as long as all of them are constant in the node.
    """
    drawn, has_choice = integer(0), params.max_features == len(work.features)
    while drawn < len(work.features) and (drawn < params.max_features or not has_choice):
        _draw(table, params, work, node, drawn, stream)
        has_choice = has_choice or _varies(table, cells_of(work, node, -1), work.features[drawn])
        drawn += 1
    return drawn


@inline
def _draw(
    table: Table, params: Parameters, work: Workspace, node: np.void, turn: int, stream: np.uint64
) -> None:
    """One step of a Fisher-Yates shuffle of the features."""
    features = work.features
    pick = turn + splitmix.below(stream, turn, len(features) - turn)
    features[pick], features[turn] = features[turn], features[pick]
    if params.on_demand and table.kind[features[turn]] != BINNED:
        ranks.sort(work, node, table.slot[features[turn]])


@inline
def _varies(table: Table, cells: NDArray, feature: int) -> bool:
    first = key(table.x, table.first[cells[0]], feature)
    for cell in cells[1:]:  # noqa: SIM110
        if key(table.x, table.first[cell], feature) != first:
            return True
    return False


@inline
def _bound_gains(table: Table, params: Parameters, work: Workspace, node: np.void, drawn: int) -> float:
    """Bound the gain of each sorted feature without missing values. Returns the leader's tight bound."""
    highest, leader, is_loose = 0.0, -1, params.loss.family != NORMAL
    for feature in work.features[:drawn]:
        if table.kind[feature] == SORTED:
            cells = cells_of(work, node, table.slot[feature])
            work.gain_bounds[feature] = bound = cuts.upper_bound(params, node, work.cells, cells, is_loose)
            highest, leader = max(highest, bound), select(bound > highest, feature, leader)
    if is_loose and leader >= 0:
        cells = cells_of(work, node, table.slot[leader])
        work.gain_bounds[leader] = highest = cuts.upper_bound(params, node, work.cells, cells, not is_loose)
    return highest


@inline
def _try_feature(table: Table, params: Parameters, work: Workspace, index: int, feature: int) -> None:
    node, bins, slot = work.nodes[index], work.bins, table.slot[feature]
    if table.kind[feature] == BINNED:
        items, order = bins.items, bins.order[: histograms.list_bins(table, work, node, slot)]
        keys = Keys(bins.key_column, table.first[:0], integer(0))
    else:
        items, order = work.cells, cells_of(work, node, slot)
        keys = Keys(table.x, table.first if len(table.first) < len(table.y) else table.first[:0], feature)
    if table.levels[feature]:
        try_levels(table, params, node, feature, bins, order, keys, work.subsets[index])
    else:
        _try_numbers(params, node, feature, items, order, keys)


@inline
def _try_numbers(
    params: Parameters, node: np.void, feature: int, items: Items, order: NDArray, keys: Keys
) -> None:
    """Try each threshold, with missing values (last in the order) on the right and then on the left."""
    present, weight, total, count = len(order), 0.0, 0.0, 0
    if key_of(keys, order[0]) == key_of(keys, order[-1]):
        return
    cut = cuts.improve(params, node, items, order, keys, LeftSums(0.0, 0.0, 0))
    while key_of(keys, order[present - 1]) == np.inf:
        present -= 1
        weight += items.sums[order[present]]["weight"]
        total += items.sums[order[present]]["total"]
        count += items.counts[order[present]]
    side = RIGHT if count else LARGER
    if count:
        other = cuts.improve(params, node, items, order[:present], keys, LeftSums(weight, total, count))
        if other:
            side, cut = LEFT, other
    if cut:
        node["threshold"] = thresholds.between(key_of(keys, order[cut - 1]), key_of(keys, order[cut]))
        node["feature"], node["missing"], node["cut"], node["present"] = feature, side, cut, present
