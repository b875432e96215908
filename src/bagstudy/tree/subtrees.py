"""Several prunings of each tree of a forest, held and run as subtrees of one tree.

Under pruning k, a point gets the value of the last node on its path that k keeps, balanced by its factor.
A leaf fixes the path. So each point is routed once, and a table gives its leaf's row of predictions.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, kernel
from bagstudy.tree.forest import CATEGORY, Forest, join
from bagstudy.tree.intrinsics import add_four, aligned_zeros
from bagstudy.tree.matrix import read_only
from bagstudy.tree.odds import balanced
from bagstudy.tree.prediction import Points, predict_each
from bagstudy.tree.storing import StoredTrees
from bagstudy.tree_settings import whole_numbers

TILE = 64  # points whose sums stay in the fastest cache while they are transposed


class Prunings(NamedTuple):
    """Trees with all their prunings, in 24 bytes a node and a bit more per pruning."""

    grown: Forest  # holds every pruning; a leaf's number is its own index within its tree
    values: NDArray[np.float64]  # per node: what it predicts as a leaf, before balancing
    bits: NDArray[np.uint8]  # `kept()`, packed
    factors: NDArray[np.float64]  # [tree, pruning]: what balances the leaves
    on_odds: bool  # whether the factors apply to the odds of the values

    @property
    def trees(self) -> int:
        return self.grown.trees

    @property
    def size(self) -> int:
        """The number of prunings."""
        return self.factors.shape[1]

    def kept(self) -> NDArray[np.bool_]:
        """[node, pruning]: is the node part of that pruning?"""
        return np.unpackbits(self.bits, count=len(self.values) * self.size).view(bool).reshape(-1, self.size)

    def leaves(self) -> NDArray[np.int64]:
        """The numbers of leaves: [tree, pruning]."""
        return (np.add.reduceat(self.kept(), self.grown.starts[:-1], dtype=np.int64) + 1) // 2

    def forest(self, index: int) -> Forest:
        """One of the prunings, as a forest in arrays of its own."""
        if not -self.size <= index < self.size:
            raise IndexError(f"there is no pruning {index} among {self.size}")
        grown, kept = self.grown, self.kept()[:, index]
        nodes, position = np.flatnonzero(kept), np.append(0, np.cumsum(kept))
        tree, starts = grown.tree_of_nodes()[nodes], position[grown.starts]
        left = grown.starts[tree] + grown.child[nodes]
        is_split = (grown.child[nodes] > 0) & kept[left]
        child = np.where(is_split, position[left] - starts[tree], 0).astype(np.uint32)
        test = grown.test[nodes] * is_split
        values = balanced.py_func(self.values[nodes], self.factors[tree, index], self.on_odds)
        number = np.where(is_split, grown.number[nodes], values)
        is_category = test & CATEGORY > 0
        subsets = grown.subsets[number[is_category].astype(np.int64)]
        number[is_category] = np.arange(len(subsets))
        return Forest(starts, child, test, number, subsets, grown.levels)


def join_prunings(batches: Sequence[StoredTrees], on_odds: bool) -> Prunings:
    """The trees of all the batches, without pruning 0, which only holds the others."""
    return Prunings(
        grown=join([batch.forest for batch in batches]).numbered(),
        values=np.concatenate([batch.values for batch in batches]),
        bits=np.packbits(np.concatenate([batch.kept[:, 1:] for batch in batches])),
        factors=np.concatenate([batch.factors[:, 1:] for batch in batches]),
        on_odds=on_odds,
    )


def predict_prunings(prunings: Prunings, points: Points, stages: Sequence[int]) -> NDArray[np.float64]:
    """The mean of the first stages[i] trees under each pruning: [stage, pruning, point]."""
    counts = whole_numbers("stages", stages)
    if counts.min() < 1 or counts.max() > prunings.trees:
        raise ValueError(f"stages must be numbers of trees from 1 to {prunings.trees}, not {counts.tolist()}")
    grown = prunings.grown._replace(starts=prunings.grown.starts[: counts.max() + 1])
    width = -(-prunings.size // 4) * 4  # rows are added four numbers at a time
    out = np.empty((len(counts), prunings.size, points.rows))
    _average(
        *map(read_only, (grown.starts, grown.child, prunings.values, prunings.kept(), prunings.factors)),
        prunings.on_odds,
        predict_each(grown, points),
        counts,
        aligned_zeros((int(np.diff(grown.starts).max()), width), np.float64),
        aligned_zeros((points.rows, width), np.float64),
        out,
    )
    return out


@kernel
def _average(
    starts: NDArray,
    child: NDArray,
    values: NDArray,
    kept: NDArray,
    factors: NDArray,
    on_odds: bool,
    leaves: NDArray,
    stages: NDArray,
    rows: NDArray,
    sums: NDArray,
    out: NDArray,
) -> None:
    """Add each tree's rows[leaf] to sums[point], and write the means at each stage."""
    quarters = sums.shape[1] // 4
    for tree in range(len(leaves)):
        root, end = starts[tree], starts[tree + 1]
        _tabulate(child[root:end], values[root:end], kept[root:end], factors[tree], on_odds, rows)
        for point in range(len(sums)):
            row = rows[np.uint64(np.int64(leaves[tree, point]))]
            for j in range(quarters):
                add_four(
                    sums, quarters * point + j, (row[4 * j], row[4 * j + 1], row[4 * j + 2], row[4 * j + 3])
                )
        for stage in range(len(stages)):
            if stages[stage] == tree + 1:
                _write_means(sums, tree + 1, out[stage])


@inline
def _tabulate(
    child: NDArray, values: NDArray, kept: NDArray, factors: NDArray, on_odds: bool, rows: NDArray
) -> None:
    """Fill rows[node, pruning], from the root down. A node that is pruned away predicts as its parent."""
    for k in range(len(factors)):
        rows[0, k] = balanced(values[0], factors[k], on_odds)
    for parent in range(len(child)):
        if child[parent]:
            for node in range(child[parent], child[parent] + 2):
                value = values[node]
                for k in range(len(factors)):
                    own, inherited = balanced(value, factors[k], on_odds), rows[parent, k]
                    rows[node, k] = own if kept[node, k] else inherited


@inline
def _write_means(sums: NDArray, trees: int, means: NDArray) -> None:
    """means[pruning, point] = sums[point, pruning] / trees."""
    for start in range(0, len(sums), TILE):
        tile = sums[start : start + TILE]
        for k in range(len(means)):
            target = means[k, start:]
            for i in range(len(tile)):
                target[i] = tile[i, k] / trees
