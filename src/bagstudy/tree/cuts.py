"""The cuts of a list of items: each sends the items up to it to the left child, and the rest to the right."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.tree import lanes, losses
from bagstudy.tree.machine import lowest_bit, rarely
from bagstudy.tree.matrix import Matrix, key
from bagstudy.tree.workspace import Items, Rules

TIE = 1 + 1e-10  # gains closer than this are equal, so rounding never decides between them


class Side(NamedTuple):
    """What the left child holds before the first item."""

    weight: float
    total: float
    rows: int


class Keys(NamedTuple):
    """What the items are ordered by: item i has x[rows[i], column], or x[i, column] if `rows` is empty."""

    x: Matrix
    rows: NDArray[np.uint32]
    column: int


@inline
def key_of(keys: Keys, item: int) -> float:
    return key(keys.x, keys.rows[item] if len(keys.rows) else item, keys.column)


@inline
def ceiling(rules: Rules, node: np.void, items: Items, order: NDArray) -> float:
    """A gain that no cut exceeds, found without a branch that depends on the data."""
    first, last, weight, total = _allowed(rules, items, order, Side(0.0, 0.0, 0))
    whole, highest = losses.whole(node["weight"], node["total"]), lanes.zeros()
    for start in range(first, last, lanes.WIDTH):
        weights, totals = lanes.running_sums(items.sums, order, start)
        bounds = losses.gain_bound(rules.family, weight + weights, total + totals, whole)
        highest = max(lanes.head(bounds, last - start), highest)
        weight, total = weight + lanes.at(weights, -1), total + lanes.at(totals, -1)
    return lanes.largest(highest)


@step
def improve(rules: Rules, node: np.void, items: Items, order: NDArray, keys: Keys, left: Side) -> int:
    """Raise the node's gain if a cut between unequal keys can. Returns how many items go left then, or 0."""
    first, last, weight, total = _allowed(rules, items, order, left)
    whole, bar, cut = losses.whole(node["weight"], node["total"]), node["gain"] * TIE, 0
    for start in range(first, last, lanes.WIDTH):
        weights, totals = lanes.running_sums(items.sums, order, start)
        bounds = losses.gain_bound(rules.family, weight + weights, total + totals, whole)
        hopeful = (bounds > bar) & ((1 << min(last - start, lanes.WIDTH)) - 1)
        while rarely(hopeful != 0):
            i = lowest_bit(hopeful)
            hopeful &= hopeful - 1
            if key_of(keys, order[start + i]) < key_of(keys, order[start + i + 1]):
                gain = losses.gain(
                    rules.family, weight + lanes.at(weights, i), total + lanes.at(totals, i), whole
                )
                if gain > bar:
                    node["gain"], bar, cut = gain, gain * TIE, start + i + 1
        weight, total = weight + lanes.at(weights, -1), total + lanes.at(totals, -1)
    return cut


@inline
def _allowed(rules: Rules, items: Items, order: NDArray, left: Side) -> tuple[int, int, float, float]:
    """The range of items that leave both children large enough if cut after, and the sums before it."""
    weight, total, rows = left
    first, last, right = 0, len(order), 0
    if rules.min_leaf == 1:
        return first, last - 1, weight, total
    while first < last and rows + items.counts[order[first]] < rules.min_leaf:
        rows += items.counts[order[first]]
        weight += items.sums[order[first]]["weight"]
        total += items.sums[order[first]]["total"]
        first += 1
    while first < last and right < rules.min_leaf:
        last -= 1
        right += items.counts[order[last]]
    return first, last, weight, total
