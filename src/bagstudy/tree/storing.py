"""Copy a pruned tree out of the workspace, and balance each of its prunings.

Balancing multiplies the leaves by Σ weight·mean / Σ weight·prediction, both over all leaves, so that the
tree predicts its resample's total. Where leaves predict their means, the two sums are the same bits.
Probabilities reach that total by a factor on their odds.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree.forest import CATEGORY, FLAG_BITS, MISSING_RIGHT, Forest
from bagstudy.tree.odds import balanced, odds_factor
from bagstudy.tree.shrinkage import Prior, prediction
from bagstudy.tree.table import Table
from bagstudy.tree.workspace import RIGHT, Parameters, Workspace

OBSERVED, PREDICTED = range(2)


class StoredTrees(NamedTuple):
    """Stored trees. The forest is pruning 0, which contains all the others."""

    forest: Forest
    values: NDArray[np.float64]  # per node: what it predicts as a leaf, before balancing
    kept: NDArray[np.bool_]  # [node, pruning]: is the node part of that pruning?
    totals: NDArray[np.float64]  # [tree, OBSERVED or PREDICTED, pruning]
    factors: NDArray[np.float64]  # [tree, pruning]: what balances the leaves
    gains: NDArray[np.float64]  # [tree, feature]: the drop in deviance from the forest's splits

    def head(self, trees: int, subsets: int) -> "StoredTrees":
        """The part that is filled."""
        starts, child, test, number, all_subsets, levels = self.forest
        used = starts[trees]
        forest = Forest(
            starts[: trees + 1], child[:used], test[:used], number[:used], all_subsets[:subsets], levels
        )
        per_tree = self.totals[:trees], self.factors[:trees], self.gains[:trees]
        return StoredTrees(forest, self.values[:used], self.kept[:used], *per_tree)


def empty_batch(table: Table, work: Workspace, trees: int, nodes: int, prunings: int) -> StoredTrees:
    forest = Forest(
        starts=np.zeros(trees + 1, np.int64),
        child=np.empty(nodes, np.uint32),
        test=np.empty(nodes, np.uint32),
        number=np.empty(nodes),
        subsets=np.empty((nodes // 2, work.subsets.shape[1]), np.uint8),
        levels=table.levels,
    )
    kept, totals = np.empty((nodes, prunings), np.bool_), np.zeros((trees, 2, prunings))
    gains = np.zeros((trees, len(table.levels)))
    return StoredTrees(forest, np.empty(nodes), kept, totals, np.empty((trees, prunings)), gains)


@inline
def store(
    params: Parameters,
    work: Workspace,
    prior: Prior,
    savings: NDArray,
    out: StoredTrees,
    tree: int,
    subsets: int,
) -> int:
    """Copy the tree to `out` in breadth-first order. Returns the number of subsets now stored."""
    forest, root, totals = out.forest, out.forest.starts[tree], out.totals[tree]
    work.queue[0], done, size = 0, 0, 1
    for k in range(out.kept.shape[1]):
        out.kept[root, k] = True
    while done < size:
        index, at = work.queue[done], root + done
        node, saving, kept = work.nodes[index], savings[index], out.kept[at]
        done += 1
        value = prediction(params, node, prior)
        out.values[at] = params.origin + value
        if params.balance:
            _add_if_leaf(node, value, kept, saving, totals)
        if not saving[0]:
            forest.child[at] = forest.test[at] = 0
            forest.number[at] = out.values[at]
            continue
        for k in range(len(kept)):
            out.kept[root + size, k] = out.kept[root + size + 1, k] = kept[k] & (saving[k] > 0)
        work.queue[size], work.queue[size + 1] = node["child"], node["child"] + 1
        forest.child[at], size = size, size + 2
        out.gains[tree, node["feature"]] += node["gain"]
        subsets = _store_test(work, index, forest, at, subsets)
    forest.starts[tree + 1] = root + size
    _balance(params, work, savings, out, tree)
    return subsets


@inline
def _store_test(work: Workspace, index: int, forest: Forest, at: int, subsets: int) -> int:
    """Store what a split asks of a point. Returns the number of subsets now stored."""
    node = work.nodes[index]
    forest.test[at] = node["feature"] << FLAG_BITS | MISSING_RIGHT * (node["missing"] == RIGHT)
    if not forest.levels[node["feature"]]:
        forest.number[at] = node["threshold"]
        return subsets
    forest.test[at] |= CATEGORY
    for byte in range(forest.subsets.shape[1]):
        forest.subsets[subsets, byte] = work.subsets[index, byte]
    forest.number[at] = subsets
    return subsets + 1


@inline
def _add_if_leaf(node: np.void, value: float, kept: NDArray, saving: NDArray, totals: NDArray) -> None:
    """Add the node to the totals of the prunings in which it is a leaf."""
    observed = node["weight"] * (node["total"] / node["weight"])  # rounded as `predicted` is
    predicted = node["weight"] * value
    for k in range(len(kept)):
        is_leaf = kept[k] & (saving[k] == 0)
        totals[OBSERVED, k] += observed if is_leaf else 0.0
        totals[PREDICTED, k] += predicted if is_leaf else 0.0


@inline
def _balance(params: Parameters, work: Workspace, savings: NDArray, out: StoredTrees, tree: int) -> None:
    """Find each pruning's factor, and scale the forest's leaves by theirs."""
    forest, factors = out.forest, out.factors[tree]
    for k in range(len(factors)):
        observed, predicted = out.totals[tree, OBSERVED, k], out.totals[tree, PREDICTED, k]
        if predicted == observed:
            factors[k] = 1.0
        elif not params.on_odds:
            factors[k] = observed / predicted
        elif 0 < work.nodes[0]["total"] < work.nodes[0]["weight"]:
            factors[k] = odds_factor(work.cells.sums[: _list_leaves(work, savings, out, tree, k)], observed)
        else:  # only a probability of 0 or 1 would balance a resample of one class
            factors[k] = 1.0
    if factors[0] != 1:
        for at in range(forest.starts[tree], forest.starts[tree + 1]):
            number = forest.number[at]
            forest.number[at] = number if forest.child[at] else balanced(number, factors[0], params.on_odds)


@inline
def _list_leaves(work: Workspace, savings: NDArray, out: StoredTrees, tree: int, k: int) -> int:
    """Overwrite the cells' sums with the weights and predicted totals of a pruning's leaves. Count them."""
    root, size = out.forest.starts[tree], 0
    for at in range(root, out.forest.starts[tree + 1]):  # the last node that is kept is a leaf
        if out.kept[at, k]:
            index, leaf = work.queue[at - root], work.cells.sums[size]
            leaf["weight"] = work.nodes[index]["weight"]
            leaf["total"] = leaf["weight"] * out.values[at]
            size += savings[index, k] == 0
    return size
