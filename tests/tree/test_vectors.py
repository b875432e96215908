"""The vector operations of the grower, against numpy."""

import numpy as np
import pytest

from bagstudy.compiled import kernel
from bagstudy.tree import lanes
from bagstudy.tree.indices import EVERY_LANE
from bagstudy.tree.sorted_indices import Marked, _partition
from bagstudy.tree.workspace import SUMS


@kernel(cache=False)
def partition(marks, flip, cells, spare):
    return _partition(Marked(marks, cells, flip), cells, spare)


@kernel(cache=False)
def running_sums(items, order, out):
    before = lanes.pairs(5.0, -7.0)
    for start in range(0, len(order), lanes.WIDTH):
        weights, totals, before = lanes.running_sums(items, order, start, before)
        for lane in range(lanes.WIDTH):
            out[start + lane, 0], out[start + lane, 1] = lanes.at(weights, lane), lanes.at(totals, lane)


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 1])
def test_a_partition_is_stable_and_leaves_its_neighbours_alone(share):
    rng = np.random.default_rng(0)
    for size in range(70):
        order, marked = rng.permutation(96).astype(np.uint32), rng.random(96) < share
        marks, own = np.packbits(marked, bitorder="little").view(np.uint32), slice(3, 3 + size)
        goes_left, expected = marked[order[own]] ^ (size % 2 == 1), order.copy()
        expected[own] = order[own][np.argsort(~goes_left, kind="stable")]
        left = partition(marks, EVERY_LANE * (size % 2), order[own], np.zeros(size + lanes.WIDTH, np.uint32))
        assert (left, order.tolist()) == (goes_left.sum(), expected.tolist())


def test_running_sums_are_cumulative_sums():
    rng = np.random.default_rng(0)
    pairs, order = rng.integers(-99, 99, (50, 2)) * 1.0, rng.permutation(50)[:40].astype(np.uint32)
    running_sums(pairs.view(SUMS).ravel(), order, out := np.empty((40, 2)))
    np.testing.assert_array_equal(out, pairs[order].cumsum(axis=0) + np.array([5, -7]))
