"""The buffers in which one thread grows tree after tree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import step
from bagstudy.tree.table import Table

SUMS = np.dtype([("weight", "f8"), ("total", "f8")], align=True)
NODE = np.dtype(
    [
        ("weight", "f8"),
        ("total", "f8"),
        ("count", "i8"),
        ("start", "i8"),  # its cells are order[depth % 2, line, start:stop]
        ("stop", "i8"),
        ("depth", "i8"),
        ("child", "i8"),  # the left one, or 0
        ("gain", "f8"),  # the drop in deviance from its best split, or -1
        ("feature", "i8"),
        ("low", "i8"),  # the highest rank that goes left, or a category split's row of `subsets`
        ("high", "i8"),  # the lowest rank that goes right
        ("missing", "i8"),  # LEFT, RIGHT or LARGER
    ],
    align=True,
)
LEFT, RIGHT, LARGER = range(3)


class Rules(NamedTuple):
    """Settings as compiled code reads them."""

    family: int
    max_depth: int
    max_leaves: int
    best_first: bool
    min_split: int
    min_leaf: int
    cp: float
    prior: float  # 1 / shrink²
    origin: float  # taken off y before summing, and added to the leaves


class Items(NamedTuple):
    """What a scan can move from one child to the other: cells, or a feature's bins."""

    sums: NDArray
    counts: NDArray[np.int64]


class Workspace(NamedTuple):
    stream: NDArray[np.uint64]
    row_counts: NDArray[np.int64]
    group_counts: NDArray[np.int64]
    cells: Items
    order: NDArray[np.uint32]  # [depth % 2, line, position]: a split copies its cells to the other half
    goes_right: NDArray[np.uint8]  # per cell
    nodes: NDArray
    queue: NDArray[np.int64]
    features: NDArray[np.int64]
    bins: Items
    filled: NDArray[np.uint32]  # the bins that hold cells of the node
    bin_ranks: NDArray[np.uint32]
    subsets: NDArray[np.uint8]  # a row per node


def workspace(table: Table, rules: Rules, group_counts: NDArray[np.int64]) -> Workspace:
    lines, cells = table.order.shape
    bins = int(np.diff(table.offsets)[table.line < 0].max(initial=0))
    nodes = 2 * rules.max_leaves - 1
    return Workspace(
        stream=np.empty(1, np.uint64),
        row_counts=np.empty(len(table.y), np.int64),
        group_counts=group_counts,
        cells=Items(np.empty(cells, SUMS), np.empty(cells, np.int64)),
        order=np.empty((2, lines, cells + 1), np.uint32),
        goes_right=np.empty(cells, np.uint8),
        nodes=np.empty(nodes, NODE),
        queue=np.empty(nodes, np.int64),
        features=np.empty(len(table.levels), np.int64),
        bins=Items(np.zeros(bins, SUMS), np.zeros(bins, np.int64)),
        filled=np.empty(bins + 1, np.uint32),
        bin_ranks=np.empty(bins, np.uint32),
        subsets=np.empty((nodes, subset_bytes(table)), np.uint8),
    )


def subset_bytes(table: Table) -> int:
    most = int(table.levels.max())
    return most // 8 + 1 if most else 0


@step(inline="always")  # a kernel cannot return an array
def cells_of(work: Workspace, node: np.void, line: int) -> NDArray[np.uint32]:
    return work.order[node["depth"] & 1, line, node["start"] : node["stop"]]
