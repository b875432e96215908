"""The three ways to run a forest, against a plain reading of its nodes."""

import numpy as np
import pytest

from bagstudy import tree
from bagstudy.tree import descent, prediction, routing, sweep
from bagstudy.tree.forest import CATEGORY, FLAG_BITS, MISSING_RIGHT
from bagstudy.tree.tree_size import size_of

ODD = [np.nan, np.inf, -np.inf, 0.0, -0.0, 5e-324, -5e-324, 1e308, -1e308, -1, 54, 55, 63, 64, 1e6]


def leaf(forest, root, row):
    node = root
    while forest.child[node]:
        test, number = int(forest.test[node]), forest.number[node]
        value = row[test >> FLAG_BITS]
        if np.isnan(value):
            right = test & MISSING_RIGHT
        elif test & CATEGORY:
            bits = np.unpackbits(forest.subsets[int(number)], bitorder="little")
            right = bits[int(value) if 0 <= value < len(bits) else -1]
        else:
            right = value > number
        node = root + int(forest.child[node]) + int(right)
    return forest.number[node]


@pytest.mark.parametrize("seed", range(24))
def test_every_method_finds_each_points_leaf(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    levels = [0, 0, 0, int(rng.choice([2, 9, 55, 64])) * (seed % 7 > 2)]
    x = np.column_stack([rng.normal(size=400), rng.choice([-1, 1], 400), rng.integers(-3, 4, 400)])
    x = np.column_stack([x, rng.integers(levels[3] or 5, size=400)])
    x[:, 0] = np.sinh(20 * x[:, 0]) if seed % 5 == 2 else x[:, 0]  # most thresholds then share a bucket
    x[rng.random(x.shape) < 0.15 * (seed % 2)] = np.nan
    y = rng.normal(size=400) + 3 * np.isnan(x[:, 0])
    settings = tree.Settings(max_depth=[0, 3, 6, None][seed % 4])
    forest = tree.fit(tree.prepare(x, y, levels=levels), settings, tree.Resampling(400, True), range(5))
    odd = np.append(ODD[seed % 3 == 0 :], forest.number[forest.child > 0][:15])
    new = np.where(rng.random(x.shape) < 0.3, rng.choice(odd, x.shape), x if seed % 3 else np.nan_to_num(x))
    new = np.concatenate([new, x, new[::-1]])[: [7, 391, 512, 1191][seed // 6]]
    points = tree.points(np.array(new, order="CF"[seed % 2]))
    expected = np.array([[leaf(forest, root, row) for row in new] for root in forest.starts[:-1]])
    monkeypatch.setattr(sweep, "GROUP_NODES", [1000, 2**15][seed % 5 > 1])
    monkeypatch.setattr(routing, "BLOCKS", [(100, 100), routing.BLOCKS][seed % 5 > 2])
    for method in (routing, sweep) if levels[3] else (routing, sweep, descent):
        monkeypatch.setattr(prediction, "METHODS", [method])
        np.testing.assert_array_equal(tree.predict_each(forest, points), expected)
        np.testing.assert_array_equal(tree.predict_mean(forest, points, threads=2), sum(expected) / 5)


def test_a_method_is_never_chosen_for_trees_that_it_cannot_run():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.random(20_000), rng.integers(5, size=20_000)])
    forest = tree.fit_counts(tree.prepare(x, rng.random(20_000), levels=[0, 5]), tree.Settings())
    times = [
        method.nanoseconds(forest, size_of(forest), tree.points(x), 10**6) for method in prediction.METHODS
    ]
    assert np.isfinite(times).tolist() == [method is routing for method in prediction.METHODS]


@pytest.mark.parametrize(
    ("y", "depth"), [(np.arange(16.0), 4), (100.0 ** np.arange(16), (15 * 16 / 2 + 15) / 16)]
)
def test_a_trees_size_is_its_nodes_and_the_mean_depth_of_its_leaves(y, depth):
    forest = tree.fit_counts(tree.prepare(np.arange(16.0)[:, None], y), tree.Settings())
    assert size_of(forest) == (31, depth)
