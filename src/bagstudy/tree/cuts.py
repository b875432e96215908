"""Scan an ordered list of items (cells or bins) for its best cut.

Item i has the weight wᵢ and the total sᵢ, and the node has their sums W and S. The cut after item k gives

    left child    w = w₀ + w₁ + … + wₖ      s = s₀ + s₁ + … + sₖ
    right child   W - w                     S - s

so two running sums give the gain of every cut, `losses.gain(w, s)`. A cut is valid if each child has at least
`min_leaf` rows, and the key of item k is less than that of item k + 1.

The gain may need logarithms, and `losses.gain_bound(w, s)` ≥ gain does not. So the scan computes the bounds
of eight cuts at once, and a cut's gain only if its bound exceeds the best gain so far.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.tree import lanes, losses
from bagstudy.tree.intrinsics import AHEAD, UNCACHED, prefetch, trailing_zeros, unlikely
from bagstudy.tree.matrix import Matrix, key
from bagstudy.tree.workspace import Items, Parameters

TIE = 1 + 1e-10  # gains closer than this are equal, so rounding never decides between them


class LeftSums(NamedTuple):
    """The sums of the rows that go left at every cut: missing values, when they are tried on the left."""

    weight: float
    total: float
    rows: int


class Keys(NamedTuple):
    """The values by which the items are ordered: x[rows[i], column], or x[i, column] if `rows` is empty."""

    x: Matrix
    rows: NDArray[np.uint32]
    column: int


@inline
def key_of(keys: Keys, item: int) -> float:
    return key(keys.x, keys.rows[item] if len(keys.rows) else item, keys.column)


@inline
def upper_bound(params: Parameters, node: np.void, items: Items, order: NDArray, is_loose: bool) -> float:
    """maxₖ gain_bound(w, s), or of the loose bound, which no cut's gain exceeds."""
    first, last, before = _allowed_cuts(params, items, order, LeftSums(0.0, 0.0, 0))
    parent, highest = losses.parent_sums(node["weight"], node["total"]), lanes.zeros()
    slopes = losses.slopes(params.loss, parent.mean)
    for start in range(first, last, lanes.WIDTH):
        weights, totals, before = _running_sums(items, order, start, before)
        if is_loose:
            bounds = losses.loose_bound(slopes, weights, totals, parent)
        else:
            bounds = losses.gain_bound(params.loss, weights, totals, parent)
        highest = max(lanes.head(bounds, last - start), highest)
    return lanes.largest(highest)


@step
def improve(
    params: Parameters, node: np.void, items: Items, order: NDArray, keys: Keys, left: LeftSums
) -> int:
    """Find the best valid cut, and store its gain in the node if it beats the node's gain so far.

    Returns the number of items that go left at that cut, or 0 if no cut beats it. The first cut wins a tie.
    """
    first, last, before = _allowed_cuts(params, items, order, left)
    parent, to_beat, cut = losses.parent_sums(node["weight"], node["total"]), node["gain"] * TIE, 0
    for start in range(first, last, lanes.WIDTH):
        weights, totals, before = _running_sums(items, order, start, before)
        bounds = losses.gain_bound(params.loss, weights, totals, parent)
        # A bit per lane whose bound is high enough, without the lanes past the last cut.
        candidates = (bounds > to_beat) & ((1 << min(last - start, lanes.WIDTH)) - 1)
        while unlikely(candidates != 0):
            i = trailing_zeros(candidates)
            candidates &= candidates - 1  # clears bit i
            if key_of(keys, order[start + i]) < key_of(keys, order[start + i + 1]):
                gain = losses.gain(params.loss, lanes.at(weights, i), lanes.at(totals, i), parent)
                if gain > to_beat:
                    node["gain"], to_beat, cut = gain, gain * TIE, start + i + 1
    return cut


@inline
def _running_sums(items: Items, order: NDArray, start: int, before: lanes.Lanes) -> tuple[lanes.Lanes, ...]:
    if unlikely(start + UNCACHED < len(order)):
        for lane in range(lanes.WIDTH):
            prefetch(items.sums, order[np.uint64(start + AHEAD + lane)])
    return lanes.running_sums(items.sums, order, start, before)


@inline
def _allowed_cuts(
    params: Parameters, items: Items, order: NDArray, left: LeftSums
) -> tuple[int, int, lanes.Lanes]:
    """The cuts that leave `min_leaf` rows in each child are those after item k, for first ≤ k < last.

    Returns first, last, and the left child's weight and total before the item `first`.
    """
    weight, total, rows = left
    first, last, right = 0, len(order), 0
    if params.min_leaf == 1:
        return first, last - 1, lanes.pairs(weight, total)
    while first < last and rows + items.counts[order[first]] < params.min_leaf:
        rows += items.counts[order[first]]
        weight += items.sums[order[first]]["weight"]
        total += items.sums[order[first]]["total"]
        first += 1
    while first < last and right < params.min_leaf:
        last -= 1
        right += items.counts[order[last]]
    return first, last, lanes.pairs(weight, total)
