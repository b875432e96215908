"""Walk eight points down a tree side by side, without a branch, so that their waits for memory overlap.

Points and splits are first recast as unsigned integers, so that every node asks the same question:

    go right if (key & mask) > threshold

A number's key has the order of the number, and its mask keeps every bit. A level's key is one bit, its mask
holds the levels that go right, and its threshold is 0. A leaf has an empty mask, and is its own left child.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, kernel
from bagstudy.tree.forest import CATEGORY, FLAG_BITS, MISSING_RIGHT, Forest
from bagstudy.tree.intrinsics import aligned_zeros, integer
from bagstudy.tree.matrix import Matrix, entry, ordinal

LANES = 8
MOST_SUBSET_BYTES = 7  # the last bit of a key is for a missing level
MISSING_LEVEL, ALL = np.uint64(2**63), np.uint64(2**64 - 1)
BLOCK_KEYS = (2**12, 2**20)  # the least and the most; a block must be worth recasting each tree for


class Tests(NamedTuple):
    """One tree, per node."""

    column: NDArray[np.uint32]  # where its keys start, within those of eight points
    mask: NDArray[np.uint64]
    threshold: NDArray[np.uint64]
    left: NDArray[np.uint32]
    depth: NDArray[np.int32]


def run(forest: Forest, nodes: int, x: Matrix, first: int, last: int, out: NDArray) -> None:
    """`nodes` is the largest tree's size. If values are missing, each column gets a twin with them last."""
    width = x.columns * (2 if np.isnan(x.array()[first:last].min()) else 1)
    points = min(max(BLOCK_KEYS[0] // width, 16 * nodes), BLOCK_KEYS[1] // width, last - first)
    keys = aligned_zeros((points // LANES + 1, width * LANES), np.uint64)
    column, left = np.empty((2, nodes), np.uint32)
    mask, threshold = np.empty((2, nodes), np.uint64)
    tests = Tests(column, mask, threshold, left, np.empty(nodes, np.int32))
    _run(forest, x, first, last, keys, tests, out)


@kernel
def _run(forest: Forest, x: Matrix, first: int, last: int, keys: NDArray, tests: Tests, out: NDArray) -> None:
    twin = keys.shape[1] // LANES - x.columns
    for start in range(first, last, len(keys) * LANES):
        size = min(len(keys) * LANES, last - start)
        _recast_points(forest, x, start, size, twin, keys)
        for tree in range(len(forest.starts) - 1):
            root = forest.starts[tree]
            depth = _recast_tree(forest, root, forest.starts[tree + 1], twin, tests)
            leaves, target = forest.number[root:], out[min(tree, len(out) - 1), start : start + size]
            for point in range(size if tree < len(out) else 0):
                target[point] = 0.0
            for point in range(0, size, LANES):
                at, own = _descend(tests, keys[point // LANES], depth), target[point:]
                if len(own) >= LANES:  # a fixed count, which the compiler writes out
                    for lane in range(LANES):
                        own[lane] += leaves[at[lane]]
                else:
                    for lane in range(len(own)):
                        own[lane] += leaves[at[lane]]


@inline
def _recast_points(forest: Forest, x: Matrix, start: int, size: int, twin: int, keys: NDArray) -> None:
    unseen = 8 * forest.subsets.shape[1] - 1
    for point in range(size):
        own = keys[point // LANES, point % LANES :]
        for column in range(x.columns):
            value = entry(x, start + point, column)
            if forest.levels[column]:
                level = np.uint64(1) << np.uint64(int(value) if 0 <= value < unseen else unseen)
                low = high = MISSING_LEVEL if np.isnan(value) else level
            else:
                low = np.uint64(0) if np.isnan(value) else ordinal(value + 0.0)
                high = ALL if np.isnan(value) else low
            own[np.uint64((twin + column) * LANES)] = high
            own[np.uint64(column * LANES)] = low


@inline
def _recast_tree(forest: Forest, root: int, end: int, twin: int, tests: Tests) -> int:
    """Returns its depth."""
    depth = tests.depth[0] = 0
    for node in range(end - root):
        child, test, number = forest.child[root + node], forest.test[root + node], forest.number[root + node]
        tests.column[node] = ((test >> FLAG_BITS) + twin * (test & MISSING_RIGHT)) * LANES
        tests.left[node] = left = child if child else node
        tests.mask[node], tests.threshold[node] = ALL * np.uint64(child > 0), ordinal(number + 0.0)
        if test & CATEGORY:
            mask = MISSING_LEVEL * np.uint64(test & MISSING_RIGHT)
            for byte in range(forest.subsets.shape[1]):
                mask |= np.uint64(forest.subsets[int(number), byte]) << np.uint64(8 * byte)
            tests.mask[node], tests.threshold[node] = mask, 0
        depth = max(depth, tests.depth[node])
        # A leaf overwrites its own depth, which is not read again.
        tests.depth[left] = tests.depth[left + (child > 0)] = tests.depth[node] + 1
    return depth


@inline
def _descend(tests: Tests, keys: NDArray, depth: int) -> tuple[np.uint64, ...]:
    """The eight leaves. A child comes after its parent, so the nodes' sum grows until all have stopped."""
    a = b = c = d = e = f = g = h = before = np.uint64(0)
    for _ in range(depth):
        a, b, c, d = (
            _next(tests, keys, a, integer(0)),
            _next(tests, keys, b, integer(1)),
            _next(tests, keys, c, integer(2)),
            _next(tests, keys, d, integer(3)),
        )
        e, f, g, h = (
            _next(tests, keys, e, integer(4)),
            _next(tests, keys, f, integer(5)),
            _next(tests, keys, g, integer(6)),
            _next(tests, keys, h, integer(7)),
        )
        total = a + b + c + d + e + f + g + h
        if total == before:
            break
        before = total
    return a, b, c, d, e, f, g, h


@inline
def _next(tests: Tests, keys: NDArray, node: np.uint64, lane: int) -> np.uint64:
    key = keys[np.uint64(tests.column[node]) + np.uint64(lane)]
    return np.uint64(tests.left[node]) + np.uint64(key & tests.mask[node] > tests.threshold[node])
