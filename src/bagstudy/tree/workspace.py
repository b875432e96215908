"""The buffers in which one thread grows tree after tree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import step
from bagstudy.tree.intrinsics import aligned_zeros
from bagstudy.tree.lanes import WIDTH
from bagstudy.tree.losses import Loss
from bagstudy.tree.matrix import Matrix, read_only
from bagstudy.tree.table import Table

HISTOGRAM_BINS = 2**19  # the most bins in all the histograms that queued nodes keep
FEW_RANKS = 16  # up to so many cells are sorted by counting

SUMS = np.dtype([("weight", "f8"), ("total", "f8")], align=True)
NODE = np.dtype(
    [
        ("weight", "f8"),
        ("total", "f8"),
        ("count", "i8"),
        ("abs_total", "f8"),  # Σ |total| over its cells
        ("error_growth", "f8"),  # by what factor subtraction has magnified the rounding in its sums
        ("gain", "f8"),  # the drop in deviance from its best split, or -1
        ("threshold", "f8"),
        ("start", "u4"),  # its cells are order[i, start:stop], for every sorted index i
        ("stop", "u4"),
        ("cut", "u4"),  # for a sorted feature: how many of its cells are at most the threshold,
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


class Parameters(NamedTuple):
    """Settings as compiled code reads them."""

    loss: Loss
    max_depth: int
    max_leaves: int
    best_first: bool
    min_split: int
    min_leaf: int
    max_features: int
    on_demand: bool  # whether a node sorts, or bins, only the features that it draws
    cp: float
    prior: float  # 1 / shrink²
    balance: bool
    on_odds: bool  # whether balancing scales the leaves' odds
    origin: float  # taken off y before summing, and added to the leaves


class Items(NamedTuple):
    """The sums of the units that a scan moves from the right child to the left: cells, or bins."""

    sums: NDArray
    counts: NDArray[np.int64]


class Bins(NamedTuple):
    """Histograms of the binned features, and a list of one feature's non-empty bins in the current node."""

    histograms: NDArray[np.float64]  # [histogram, bin]: weight, total, count, 0. A free one is all 0
    free: NDArray[np.int64]  # how many histograms are free, then which
    seen: NDArray[np.int64]  # a bit per bin
    listed: NDArray[np.uint32]  # per entry of the list: its bin
    items: Items  # per entry
    keys: NDArray[np.float64]  # per entry: what the list is ordered by
    key_column: Matrix  # a view of `keys`
    order: NDArray[np.uint32]
    buckets: NDArray[np.uint32]  # scratch space for ordering levels


class Ranks(NamedTuple):
    """What sorting on demand needs. Otherwise it is empty."""

    of_cell: NDArray[np.uint32]  # [slot, cell]: its position in the table's sorted index
    keys: NDArray[np.int32]  # per cell of a node
    bits: NDArray[np.int64]  # a bit per rank
    below: NDArray[np.int64]  # per word of `bits`: how many are set before it


class Workspace(NamedTuple):
    cells: Items
    order: NDArray[np.uint32]  # the sorted indices of the resample's cells, partitioned by node
    spare: NDArray[np.uint32]  # scratch space for a partition
    marks: NDArray[np.uint32]  # a bit per cell or bin, which is 0 between partitions
    nodes: NDArray
    subsets: NDArray[np.uint8]  # per node: the levels that go right
    queue: NDArray[np.int64]
    features: NDArray[np.int64]
    gain_bounds: NDArray[np.float64]  # per feature: an upper bound of its gain in the current node
    bins: Bins
    ranks: Ranks


def workspace(table: Table, params: Parameters) -> Workspace:
    """Allocate the buffers. Indices are zeroed and padded, because vector loads read past their ends."""
    indices, cells = table.order.shape
    nodes, levels = 2 * params.max_leaves - 1, int(table.levels.max())
    return Workspace(
        cells=Items(np.empty(cells, SUMS), np.empty(cells, np.int64)),
        order=np.zeros((indices, cells + WIDTH), np.uint32),
        spare=np.zeros(cells + WIDTH, np.uint32),
        marks=np.zeros(cells // 32 + 1, np.uint32),
        nodes=np.empty(nodes, NODE),
        subsets=np.empty((nodes, levels // 8 + 1 if levels else 0), np.uint8),
        queue=np.empty(nodes, np.int64),
        features=np.empty(len(table.levels), np.int64),
        gain_bounds=np.full(len(table.levels), np.inf),
        bins=_bins(len(table.bin_values)),
        ranks=_ranks(table.order[: indices * params.on_demand]),
    )


def _ranks(order: NDArray[np.uint32]) -> Ranks:
    ranks, cells = np.empty_like(order), order.shape[1] if len(order) else 0
    for own, index in zip(ranks, order, strict=True):
        own[index] = np.arange(cells, dtype=np.uint32)
    return Ranks(ranks, np.empty(cells + FEW_RANKS, np.int32), *np.zeros((2, cells // 64 + 1), np.int64))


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
        key_column=Matrix(read_only(keys), 1, size, size, 1),
        order=np.zeros(size + WIDTH, np.uint32),
        buckets=np.empty(2 * size + 1, np.uint32),
    )


@step(inline="always")  # a kernel cannot return an array
def cells_of(work: Workspace, node: np.void, sorted_index: int) -> NDArray[np.uint32]:
    """The node's cells in the order of one sorted index. Use -1 where the order does not matter."""
    return work.order[sorted_index, node["start"] : node["stop"]]
