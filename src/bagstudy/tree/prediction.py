"""Run a forest on points, a block of points at a time."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import inline, kernel, step
from bagstudy.tree.forest import CATEGORY, FLAG_BITS, MISSING_RIGHT, Forest, has_bit
from bagstudy.tree.machine import aligned_zeros
from bagstudy.tree.settings import require_whole

BLOCK = 256  # points, whose features then stay in the fastest cache while the small trees pass over them
LONG_BLOCK = 16384  # for large trees, which are what should stay in the cache
SWEEP_NODES = 160  # a tree is small up to so many nodes; labels of nodes have 8 bits
SWEEP_POINTS = 32  # fewer points than these are quicker to walk


class Points(NamedTuple):
    columns: NDArray[np.float64]  # [feature, point], padded so that each starts on a cache line
    size: int


class Block(NamedTuple):
    """Buffers with an entry per point of a block."""

    leaf: NDArray[np.uint32]
    label: NDArray[np.uint8]
    moving: NDArray[np.uint32]


def points(x: ArrayLike) -> Points:
    """Lay out rows for prediction, once for any number of forests. NaN is missing."""
    x = np.asarray(x)
    if x.ndim != 2:
        raise ValueError(f"x must be a table with a row per point, not of shape {x.shape}")
    columns = aligned_zeros((x.shape[1], (len(x) + 7) // 16 * 16 + 8), np.float64)
    for start in range(0, len(x), 4096):
        rows = x[start : start + 4096]
        columns[:, start : start + len(rows)] = rows.T
    return Points(columns, len(x))


def predict_each(forest: Forest, points: Points) -> NDArray[np.float64]:
    """Each tree's predictions: [tree, point]."""
    out = np.empty((forest.trees, points.size))
    _run(_frozen(forest, points), points, out, (0, points.size))
    return out


def predict_mean(forest: Forest, points: Points, threads: int = 1) -> NDArray[np.float64]:
    """The mean of the trees' predictions. The number of threads changes no byte."""
    require_whole("threads", threads, 1)
    out = np.empty((1, points.size))
    run = partial(_run, _frozen(forest, points), points, out)
    if threads == 1 or points.size <= BLOCK:
        run((0, points.size))
    else:
        edges = [points.size * share // threads // BLOCK * BLOCK for share in range(threads)]
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(run, pairwise([*edges, points.size])))
    return out[0] / forest.trees


def _frozen(forest: Forest, points: Points) -> Forest:
    """Read-only views, so that one compiled version serves forests from memory and from files."""
    if len(points.columns) != len(forest.levels):
        raise ValueError(f"the trees have {len(forest.levels)} features, but x has {len(points.columns)}")
    views = [np.ascontiguousarray(array).view() for array in forest]
    for view in views:
        view.setflags(write=False)
    return Forest._make(views)


def _run(forest: Forest, points: Points, out: NDArray, span: tuple[int, int]) -> None:
    size = BLOCK if len(forest.child) <= 1024 * forest.trees else LONG_BLOCK
    block = Block(np.empty(size, np.uint32), np.empty(size, np.uint8), np.empty(size, np.uint32))
    _predict(forest, points.columns, *span, block, out)


@kernel
def _predict(forest: Forest, columns: NDArray, first: int, last: int, block: Block, out: NDArray) -> None:
    """Write a row of `out` per tree, or add all trees up if it has one row."""
    for start in range(first, last, len(block.leaf)):
        stop = min(start + len(block.leaf), last)
        for tree in range(len(forest.starts) - 1):
            root, end = forest.starts[tree], forest.starts[tree + 1]
            nodes = Forest(
                forest.starts,
                forest.child[root:end],
                forest.test[root:end],
                forest.number[root:end],
                forest.subsets,
                forest.levels,
            )
            if end - root <= SWEEP_NODES and stop - start >= SWEEP_POINTS and forest.subsets.shape[1] <= 8:
                _sweep(nodes, columns, start, block.label[: stop - start], block.leaf)
            else:
                _walk(nodes, columns, start, block.moving[: stop - start], block.leaf)
            target = out[min(tree, len(out) - 1), start:stop]
            for i in range(len(target)):
                value = nodes.number[block.leaf[i]]
                target[i] = value if tree < len(out) else target[i] + value


@inline
def _sweep(tree: Forest, columns: NDArray, start: int, at: NDArray, leaf: NDArray) -> None:
    """Put each split to all the points, many per instruction, and move those that are at its node."""
    for i in range(len(at)):
        at[i] = 0
    for node in range(len(tree.child)):
        if not tree.child[node]:
            continue
        here, left, right = np.uint8(node), np.uint8(tree.child[node]), np.uint8(tree.child[node] + 1)
        test, number = tree.test[node], tree.number[node]
        values, missing_right = columns[test >> FLAG_BITS, start:], test & MISSING_RIGHT != 0
        if test & CATEGORY:
            subset = _as_word(tree.subsets[int(number)])
            for i in range(len(at)):
                level = int(values[i]) if (values[i] >= 0) & (values[i] < 63) else 63
                goes_right = missing_right if np.isnan(values[i]) else (subset >> level) & 1 != 0
                at[i] = (right if goes_right else left) if at[i] == here else at[i]
        elif missing_right:
            for i in range(len(at)):
                to = left if values[i] <= number else right
                at[i] = to if at[i] == here else at[i]
        else:
            for i in range(len(at)):
                to = right if values[i] > number else left
                at[i] = to if at[i] == here else at[i]
    for i in range(len(at)):
        leaf[i] = at[i]


@inline
def _as_word(subset: NDArray[np.uint8]) -> np.int64:
    """A subset of up to 8 bytes as 64 bits, filled up with its last bit."""
    word = -np.int64(subset[-1] >> 7)
    for byte in subset[::-1]:
        word = word << 8 | np.int64(byte)
    return word


@step
def _walk(tree: Forest, columns: NDArray, start: int, moving: NDArray, at: NDArray) -> None:
    """Take all the points down one level at a time, so that no step has to wait for the one before."""
    for i in range(len(moving)):
        moving[i], at[i] = i, 0
    size = np.uint64(len(moving) if tree.child[0] else 0)
    while size:
        still = np.uint64(0)
        for i in moving[:size]:
            node = at[i]
            value = columns[np.uint64(tree.test[node] >> FLAG_BITS), np.uint64(start + i)]
            node = np.uint32(tree.child[node] + _goes_right(tree, node, value))
            at[i], moving[still] = node, i
            still += np.uint64(tree.child[node] != 0)
        size = still


@inline
def _goes_right(tree: Forest, node: int, value: float) -> bool:
    missing_right = np.isnan(value) & (tree.test[node] & MISSING_RIGHT != 0)
    if tree.test[node] & CATEGORY and not np.isnan(value):
        unseen = 8 * tree.subsets.shape[1] - 1
        return (
            has_bit(tree.subsets[int(tree.number[node])], int(value) if 0 <= value < unseen else unseen) != 0
        )
    return (value > tree.number[node]) | missing_right
