"""The buffers in which one thread grows tree after tree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import step
from bagstudy.tree.lanes import WIDTH
from bagstudy.tree.machine import aligned_zeros
from bagstudy.tree.matrix import Matrix, frozen
from bagstudy.tree.table import Table

HISTOGRAM_BINS = 2**19  # the most bins that waiting nodes keep between them

SUMS = np.dtype([("weight", "f8"), ("total", "f8")], align=True)
NODE = np.dtype(
    [
        ("weight", "f8"),
        ("total", "f8"),
        ("count", "i8"),
        ("mass", "f8"),  # Σ |total| over its cells
        ("drift", "f8"),  # by what factor subtraction has magnified the rounding in its sums
        ("gain", "f8"),  # the drop in deviance from its best split, or -1
        ("threshold", "f8"),
        ("start", "u4"),  # its cells are order[line, start:stop]
        ("stop", "u4"),
        ("cut", "u4"),  # for a sorted feature: how many cells of its line are at most the threshold,
        ("present", "u4"),  # and how many are not missing
        ("depth", "i4"),
        ("child", "i4"),  # the left one, or 0
        ("feature", "i4"),
        ("missing", "i2"),  # LEFT, RIGHT or LARGER
        ("histogram", "i2"),  # or -1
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


class Bins(NamedTuple):
    """Histograms of the binned features, and a list of one feature's bins that a node fills."""

    histograms: NDArray[np.float64]  # [histogram, bin]: weight, total, count, 0. A free one is all 0
    free: NDArray[np.int64]  # how many histograms are free, then which
    seen: NDArray[np.int64]  # a bit per bin
    listed: NDArray[np.uint32]  # per entry of the list: its bin
    items: Items  # per entry
    keys: NDArray[np.float64]  # per entry: what the list is ordered by
    key_column: Matrix  # a view of `keys`
    order: NDArray[np.uint32]


class Workspace(NamedTuple):
    cells: Items
    order: NDArray[np.uint32]  # like the table's, for the resample's cells, and node by node
    spare: NDArray[np.uint32]
    marks: NDArray[np.uint8]  # per cell
    nodes: NDArray
    subsets: NDArray[np.uint8]  # per node: the levels that go right
    queue: NDArray[np.int64]
    features: NDArray[np.int64]
    ceilings: NDArray[np.float64]  # per feature: a gain that it cannot exceed in the node at hand
    bins: Bins


def workspace(table: Table, rules: Rules) -> Workspace:
    """Orders are zeroed and padded, because lanes read past their ends."""
    lines, cells = table.order.shape
    nodes, levels = 2 * rules.max_leaves - 1, int(table.levels.max())
    return Workspace(
        cells=Items(np.empty(cells, SUMS), np.empty(cells, np.int64)),
        order=np.zeros((lines, cells + WIDTH), np.uint32),
        spare=np.empty(cells, np.uint32),
        marks=np.empty(cells, np.uint8),
        nodes=np.empty(nodes, NODE),
        subsets=np.empty((nodes, levels // 8 + 1 if levels else 0), np.uint8),
        queue=np.empty(nodes, np.int64),
        features=np.empty(len(table.levels), np.int64),
        ceilings=np.full(len(table.levels), np.inf),
        bins=_bins(len(table.bin_values)),
    )


def _bins(size: int) -> Bins:
    histograms = min(max(HISTOGRAM_BINS // size, 2), 128) if size else 0
    keys = np.empty(size)
    return Bins(
        histograms=aligned_zeros((histograms, size, 4), np.float64),
        free=np.array([histograms, *range(histograms)]),
        seen=np.zeros(size // 64 + 1, np.int64),
        listed=np.empty(size, np.uint32),
        items=Items(np.zeros(size, SUMS), np.empty(size, np.int64)),
        keys=keys,
        key_column=Matrix(frozen(keys), 1, size, size, 1),
        order=np.zeros(size + WIDTH, np.uint32),
    )


@step(inline="always")  # a kernel cannot return an array
def cells_of(work: Workspace, node: np.void, line: int) -> NDArray[np.uint32]:
    return work.order[line, node["start"] : node["stop"]]
