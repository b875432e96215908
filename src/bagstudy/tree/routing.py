"""Run trees on lists of points: each node partitions its list between its children."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, kernel
from bagstudy.tree import indices, lanes
from bagstudy.tree.forest import CATEGORY, FLAG_BITS, MISSING_RIGHT, Forest
from bagstudy.tree.intrinsics import integer, prefetch, select
from bagstudy.tree.matrix import Matrix
from bagstudy.tree.tree_size import TreeSize

BLOCKS = (2**14, 2**17)  # the larger the trees, the more points it takes to fill their nodes
CACHED_VALUES = 2**20  # a larger block does not stay in the cache


class Lists(NamedTuple):
    points: NDArray[np.uint32]  # those of one block; a node's are points[start:stop]
    spare: NDArray[np.uint32]
    queue: NDArray[np.uint32]  # a ring of rows (node, start, stop), whose length is a power of 2


def _block(nodes: int, x: Matrix) -> int:
    return min(max(BLOCKS[0], 16 * nodes), BLOCKS[1], x.rows + 1)


def nanoseconds(forest: Forest, size: TreeSize, x: Matrix, points: int) -> float:
    block, steps = _block(size.nodes, x), points * forest.trees * size.depth
    is_cached = block * x.columns <= CACHED_VALUES
    visits = min(len(forest.child), steps) * math.ceil(points / block)
    return 10 * visits + (0.5 * points * forest.trees + 0.6 * steps) * (1 if is_cached else 2)


def run(forest: Forest, size: TreeSize, x: Matrix, first: int, last: int, out: NDArray) -> None:
    """Fill out[:, first:last]."""
    block = _block(size.nodes, x)
    points, spare = np.zeros((2, block + lanes.WIDTH), np.uint32)
    queue = np.empty((2 ** min(block, size.nodes).bit_length(), 3), np.uint32)
    _run(forest, x, first, last, Lists(points[:block], spare, queue), out)


@kernel
def _run(forest: Forest, x: Matrix, first: int, last: int, lists: Lists, out: NDArray) -> None:
    for start in range(first, last, len(lists.points)):
        size = min(len(lists.points), last - start)
        for tree in range(len(forest.starts) - 1):
            target = out[min(tree, len(out) - 1)]
            own = target[start:]
            for i in range(size):
                lists.points[i] = start + i
            if tree < len(out):
                for i in range(size):
                    own[i] = 0.0
            _route(forest, forest.starts[tree], x, size, lists, target)


@inline
def _route(forest: Forest, root: int, x: Matrix, size: int, lists: Lists, target: NDArray) -> None:
    """Add each point's leaf to `target`. Level by level, so that no node waits for the one before it."""
    queue, done = lists.queue, integer(0)
    queued = _enqueue(queue, done, integer(0), integer(0), size)
    while done < queued:
        entry = queue[np.uint64(done & len(queue) - 1)]
        node, start, stop = np.uint64(root + entry[0]), integer(entry[1]), integer(entry[2])
        points, child = lists.points[np.uint64(start) : np.uint64(stop)], integer(forest.child[node])
        done += 1
        if child:
            if size * x.columns > CACHED_VALUES:
                _fetch(x, forest.test[node] >> FLAG_BITS, points)
            middle = start + _partition(forest, integer(node), x, points, lists.spare)
            queued = _enqueue(queue, _enqueue(queue, queued, child, start, middle), child + 1, middle, stop)
        else:
            value = forest.number[node]
            for point in points:
                target[point] += value


@inline
def _enqueue(queue: NDArray, queued: int, node: int, start: int, stop: int) -> int:
    """Returns how many nodes have been queued. One without points does not count."""
    entry = queue[np.uint64(queued & len(queue) - 1)]
    entry[0], entry[1], entry[2] = node, start, stop
    return queued + (start < stop)


@inline
def _fetch(x: Matrix, feature: int, points: NDArray) -> None:
    """In a loop of their own, the waits for main memory overlap."""
    for point in points:
        prefetch(x.flat, point * x.row_step + feature * x.column_step)


class Question(NamedTuple):
    """What a split asks of the value column[step · point]."""

    column: NDArray[np.float64]
    step: int
    missing_right: bool


@inline
def _partition(forest: Forest, node: int, x: Matrix, points: NDArray, spare: NDArray) -> int:
    test, number = forest.test[node], forest.number[node]
    column = x.flat[np.uint64((test >> FLAG_BITS) * x.column_step) :]
    question = Question(column, x.row_step, test & MISSING_RIGHT != 0)
    if test & CATEGORY:
        return _by_subset((question, forest.subsets[int(number)]), points, spare)
    return _by_threshold((question, number), points, spare)


@indices.partitioner
@inline
def _by_threshold(split: tuple[Question, float], points: NDArray, start: int) -> int:
    question, threshold = split
    values = lanes.gather(question.column, points, start, question.step)
    return select(question.missing_right, values <= threshold, ~(values > threshold))


@indices.partitioner
@inline
def _by_subset(split: tuple[Question, NDArray], points: NDArray, start: int) -> int:
    question, subset = split
    values = lanes.gather(question.column, points, start, question.step)
    right = indices.are_marked(subset, indices.from_lanes(values, 8.0 * len(subset) - 1))
    present = values <= np.inf
    return select(question.missing_right, present & ~right, ~(present & right))
