"""How large a forest's trees are, as far as it takes to choose a way of running them."""

import math
from typing import NamedTuple

from numpy.typing import NDArray

from bagstudy.compiled import kernel
from bagstudy.tree.forest import Forest

MOST_READ = 2**15  # nodes; more would hold up the prediction of one point


class TreeSize(NamedTuple):
    nodes: int  # of the largest tree
    depth: float  # roughly the mean of the leaves'


def size_of(forest: Forest) -> TreeSize:
    nodes, depth = _measure(forest.starts, forest.child)
    return TreeSize(nodes, max(depth, math.log2((len(forest.child) / forest.trees + 1) / 2)))


@kernel
def _measure(starts: NDArray, child: NDArray) -> tuple[int, float]:
    """The depth is that of the first tree, whose nodes come level by level."""
    largest = depth = total = splits = level_end = 0
    for tree in range(len(starts) - 1):
        largest = max(largest, starts[tree + 1] - starts[tree])
    for node in range(min(starts[1], MOST_READ)):
        if node > level_end:
            depth, level_end = depth + 1, 2 * splits
        splits += child[node] > 0
        total += depth * (child[node] == 0)
    return largest, total / (splits + 1)
