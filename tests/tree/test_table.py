"""Merging and sorting against numpy."""

import numpy as np
import pytest

from bagstudy import tree

RNG = np.random.default_rng(0)
COLUMNS = {
    "normal": RNG.normal(size=1000),
    "ties": RNG.integers(-200, 200, 1000) / 7,
    "last bits": 1 + RNG.permutation(1000) * 2.0**-52,
    "clusters": RNG.integers(-3, 3, 1000) * 1e15 + RNG.integers(50, size=1000),
    "extremes": RNG.choice([-1, 1], 1000) * 10 ** RNG.uniform(-320, 308, 1000),
    "zeros and gaps": np.where(
        RNG.random(1000) < 0.5, RNG.choice([0.0, -0.0, np.nan, -np.nan], 1000), RNG.normal(size=1000)
    ),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_sorted_index_is_the_stable_order(name):
    table = tree.prepare(np.column_stack([COLUMNS[name], np.arange(1000)]), np.zeros(1000))
    np.testing.assert_array_equal(table.order[0], np.argsort(COLUMNS[name], kind="stable"))


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda x: x[::-2, ::2]])
def test_identical_rows_share_a_cell(layout):
    x = layout(np.random.default_rng(0).choice([0.0, -0.0, 1, 2.5, np.nan, -np.nan], (5000, 6)))
    table = tree.prepare(x, np.zeros(len(x)))
    np.testing.assert_array_equal(table.cell_features()[table.cell], x)
    assert len(table.first) == len(np.unique(np.nan_to_num(x, nan=9), axis=0))


def test_the_callers_arrays_stay_writable():
    x, y = np.zeros((2, 1)), np.ones(2)
    tree.prepare(x, y, y)
    assert x.flags.writeable
    assert y.flags.writeable
