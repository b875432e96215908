"""Run trees without categories on sixteen points at a time, each of which descends its own path.

A step waits for the one before it, so the paths take turns, and the processor works on all of them at once.
Values and thresholds first become *keys*, integers in the same order, which leaves a step one comparison.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, kernel
from bagstudy.tree.forest import FLAG_BITS, MISSING_RIGHT, Forest
from bagstudy.tree.matrix import Matrix, entry, ordinal
from bagstudy.tree.tree_size import TreeSize

PATHS = 16
BLOCK = 62 * PATHS  # points; with a power of 2, their features would compete for one part of the cache
MOST_FEATURES, CACHED_NODES = 64, 2**16  # with more, the keys or the steps do not stay in the cache
HIGHEST = np.uint64(2**64 - 1)
Four = tuple[np.uint64, np.uint64, np.uint64, np.uint64]  # nodes


class Steps(NamedTuple):
    """Per node. A point moves on to `left`, or to the node after that if its key exceeds `threshold`."""

    threshold: NDArray[np.uint64]
    left: NDArray[np.uint32]  # a leaf's is the leaf itself
    keys: NDArray[np.uint32]  # where those that the node reads start


def nanoseconds(forest: Forest, size: TreeSize, x: Matrix, points: int) -> float:
    if len(forest.subsets) or x.columns > MOST_FEATURES:
        return math.inf
    path = 1.3 + size.depth * (0.4 if len(forest.child) <= CACHED_NODES else 1.2)
    return (
        2 * len(forest.child) + 400 * x.columns + (points + PATHS) * (1.3 * x.columns + forest.trees * path)
    )


def run(forest: Forest, size: TreeSize, x: Matrix, first: int, last: int, out: NDArray) -> None:
    """Fill out[:, first:last]. No tree may split a category."""
    steps = Steps(*(np.empty(len(forest.child), kind) for kind in ("u8", "u4", "u4")))
    keys, leaves = np.zeros(2 * x.columns * BLOCK, np.uint64), np.empty(BLOCK, np.uint64)
    _run(forest, steps, max(math.ceil(size.depth), 1), x, first, last, keys, leaves, out)


@kernel
def _run(
    forest: Forest,
    steps: Steps,
    depth: int,
    x: Matrix,
    first: int,
    last: int,
    keys: NDArray,
    leaves: NDArray,
    out: NDArray,
) -> None:
    _fill_steps(forest, steps)
    for start in range(first, last, BLOCK):
        size = min(BLOCK, last - start)
        _fill_keys(x, start, size, keys)
        for tree in range(len(forest.starts) - 1):
            for point in range(0, size, PATHS):
                _descend(forest, steps, np.uint64(forest.starts[tree]), depth, keys[point:], leaves[point:])
            target = out[min(tree, len(out) - 1), start:]
            for point in range(size):
                value = forest.number[leaves[point]]
                target[point] = value if tree < len(out) else target[point] + value


@inline
def _fill_steps(forest: Forest, steps: Steps) -> None:
    for tree in range(len(forest.starts) - 1):
        root = np.uint64(forest.starts[tree])
        for node in range(root, np.uint64(forest.starts[tree + 1])):
            child, test = forest.child[node], forest.test[node]
            steps.threshold[node] = ordinal(forest.number[node] + 0.0) if child else HIGHEST
            steps.left[node] = root + child if child else node
            steps.keys[node] = BLOCK * (2 * (test >> FLAG_BITS) + (test & MISSING_RIGHT))


@inline
def _fill_keys(x: Matrix, start: int, size: int, keys: NDArray) -> None:
    """Each feature gets two rows of keys. A missing value is lowest in one, and highest in the other."""
    for feature in range(x.columns):
        low, high = keys[2 * feature * BLOCK :], keys[(2 * feature + 1) * BLOCK :]
        values = low.view(np.float64)
        for point in range(size):
            values[point] = entry(x, start + point, feature)
        for point in range(size):  # in a loop of its own, this takes vector instructions
            value = values[point] + 0.0
            low[point] = np.uint64(0) if np.isnan(value) else ordinal(value)
            high[point] = HIGHEST if np.isnan(value) else ordinal(value)


@inline
def _descend(
    forest: Forest, steps: Steps, root: np.uint64, turns: int, keys: NDArray, leaves: NDArray
) -> None:
    """It first asks after so many turns whether all paths have ended. As tuples they stay in registers."""
    a = b = c = d = (root, root, root, root)
    while turns:
        for _ in range(turns):
            a, b = _advance(steps, keys, a), _advance(steps, keys[4:], b)
            c, d = _advance(steps, keys[8:], c), _advance(steps, keys[12:], d)
        turns = 3 * (_splits(forest, a) | _splits(forest, b) | _splits(forest, c) | _splits(forest, d) != 0)
    for path in range(4):
        leaves[path], leaves[4 + path], leaves[8 + path], leaves[12 + path] = (
            a[path],
            b[path],
            c[path],
            d[path],
        )


@inline
def _advance(steps: Steps, keys: NDArray, nodes: Four) -> Four:
    return (
        _next(steps, keys, nodes[0]),
        _next(steps, keys[1:], nodes[1]),
        _next(steps, keys[2:], nodes[2]),
        _next(steps, keys[3:], nodes[3]),
    )


@inline
def _next(steps: Steps, keys: NDArray, node: np.uint64) -> np.uint64:
    return np.uint64(steps.left[node]) + np.uint64(keys[steps.keys[node]] > steps.threshold[node])


@inline
def _splits(forest: Forest, nodes: Four) -> int:
    """0 if all are leaves."""
    return forest.child[nodes[0]] | forest.child[nodes[1]] | forest.child[nodes[2]] | forest.child[nodes[3]]
