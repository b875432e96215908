"""The prunings of one fit, against a direct fit for each of them."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from bagstudy import tree
from bagstudy.families import DISTRIBUTIONS
from bagstudy.tree import fit_loop

ROWS, SEEDS = 700, [3, 1, 2**64 - 1, 7, 0]
MIXED = (0, 5, 0, 0, 40)
every_family = pytest.mark.parametrize("family", DISTRIBUTIONS)


def features(rng, levels, spare=0):
    """With missing values, ties, and `spare` levels that training does not see."""
    columns = [
        rng.integers(k + spare, size=ROWS) if k else rng.normal(size=ROWS).round(3 - j)
        for j, k in enumerate(levels)
    ]
    return np.where(rng.random((ROWS, len(levels))) < 0.08, np.nan, np.column_stack(columns))


def make_table(rng, family, levels=MIXED):
    x, exposure = features(rng, levels), rng.uniform(0.2, 2, ROWS)
    y = rng.gamma(3, np.exp(np.sin(2 * np.nan_to_num(x)).sum(axis=1) / 3))
    if family in ("poisson", "tweedie", "binomial"):
        y *= rng.random(ROWS) < 0.8
    if family == "binomial":
        y /= 1 + y
    return x, tree.prepare(x, y + 100 * (family == "normal"), exposure, levels)


def random_plan(rng):
    units = [{}, {"copies": rng.integers(3, size=ROWS)}, {"groups": np.arange(ROWS) // 2}][rng.integers(3)]
    return tree.Resampling(int(rng.integers(150, 340)), bool(rng.integers(2)), rows=ROWS, **units)


def random_grid(rng, family, leaf):
    """Settings that are not nested, of which none need be the largest."""
    shared = tree.Settings(
        family, min_samples_leaf=leaf, shrink=rng.choice([0.3, 1]), balance=bool(rng.random() < 0.7)
    )
    return [
        replace(
            shared,
            max_depth=[None, None, None, 0, 2, 5][rng.integers(6)],
            min_samples_split=rng.choice([2, 20, 21, 60, 150, 1000]),
            cp=rng.choice([0, 0, 0.001, 0.01, 0.03]),
        )
        for _ in range(rng.integers(1, 14))
    ]


def members(forest):
    return [tree.nodes(forest, index) for index in range(forest.trees)]


@every_family
@pytest.mark.parametrize("seed", range(12))
def test_a_pruning_predicts_its_resample_as_the_direct_fit_does(family, seed):
    """Features that cut a node's rows alike tie, and only rows outside the resample can tell them apart."""
    rng = np.random.default_rng(seed)
    x, table = make_table(rng, family)
    plan, grid = random_plan(rng), random_grid(rng, family, leaf=[1, 3, 10][seed % 3])
    prunings, drawn = tree.fit_prunings(table, grid, plan, SEEDS), [tree.draw(plan, s) > 0 for s in SEEDS]
    assert (prunings.trees, prunings.size) == (len(SEEDS), len(grid))
    for k, settings in enumerate(grid):
        direct = tree.fit(table, settings, plan, SEEDS)
        found, expected = (tree.predict_each(f, tree.points(x)) for f in (prunings.forest(k), direct))
        np.testing.assert_allclose(found[np.array(drawn)], expected[np.array(drawn)], rtol=1e-12)
        assert prunings.leaves()[:, k].tolist() == [(len(nodes) + 1) // 2 for nodes in members(direct)]


@every_family
@pytest.mark.parametrize("levels", [(0,), (40,)])
@pytest.mark.parametrize("seed", range(4))
def test_with_one_feature_a_pruning_is_the_direct_fit_to_the_last_bit(family, levels, seed):
    rng = np.random.default_rng(seed)
    table, plan, grid = make_table(rng, family, levels)[1], random_plan(rng), random_grid(rng, family, 2)
    prunings = tree.fit_prunings(table, grid, plan, SEEDS)
    for k, settings in enumerate(grid):
        np.testing.assert_equal(tuple(prunings.forest(k)), tuple(tree.fit(table, settings, plan, SEEDS)))


@every_family
@pytest.mark.parametrize("leaves", [None, 25])
@pytest.mark.parametrize("counts", [None, np.arange(ROWS) % 3])
def test_the_single_trees_prunings_by_cp_are_the_direct_fits_to_the_last_bit(family, leaves, counts):
    table = make_table(np.random.default_rng(0), family)[1]
    grid = [tree.Settings(family, max_leaf_nodes=leaves, cp=cp) for cp in (0.01, 0.002, 1, 0.03)]
    prunings = tree.fit_prunings_counts(table, grid, counts, seed=5)
    assert len(set(prunings.leaves()[0])) == len(grid)
    for k, settings in enumerate(grid):
        direct = tree.fit_counts(table, settings, counts, seed=5)
        np.testing.assert_equal(tuple(prunings.forest(k)), tuple(direct))


@every_family
@pytest.mark.parametrize("levels", [MIXED, (0, 0)])
@pytest.mark.parametrize("seed", range(6))
def test_a_stage_is_the_mean_of_the_first_trees(family, levels, seed):
    rng = np.random.default_rng(seed)
    table, grid = make_table(rng, family, levels)[1], random_grid(rng, family, leaf=[1, 8][seed % 2])
    prunings = tree.fit_prunings(table, grid, random_plan(rng), SEEDS)
    points = tree.points(features(rng, levels, spare=2)[: [ROWS, ROWS, 65, 64, 1, 0][seed]])
    each = np.stack([tree.predict_each(prunings.forest(k), points) for k in range(len(grid))], axis=1)
    for stages in [1, 2, 5], [3, 1, 3]:
        expected = [each.cumsum(axis=0)[stage - 1] / stage for stage in stages]
        np.testing.assert_array_equal(tree.predict_prunings(prunings, points, stages), expected, strict=True)


def test_threads_and_batches_change_no_byte(monkeypatch):
    rng = np.random.default_rng(0)
    table, plan = make_table(rng, "poisson")[1], random_plan(rng)
    grid = [tree.Settings("poisson", min_samples_split=rows) for rows in (2, 9, 50)]
    expected = tree.fit_prunings(table, grid, plan, SEEDS)
    np.testing.assert_equal(tree.fit_prunings(table, grid, plan, SEEDS, threads=3), expected)
    monkeypatch.setattr(fit_loop, "BATCH_NODES", 1)
    np.testing.assert_equal(tree.fit_prunings(table, grid, plan, SEEDS), expected)


def test_thirty_prunings_pickle_in_less_than_twice_the_bytes_of_the_largest():
    table, plan = make_table(np.random.default_rng(0), "poisson")[1], tree.Resampling(ROWS, True)
    grid = [tree.Settings("poisson", min_samples_split=rows) for rows in range(2, 32)]
    prunings = tree.fit_prunings(table, grid, plan, SEEDS)
    assert len(pickle.dumps(prunings)) < 2 * len(pickle.dumps(tree.fit(table, grid[0], plan, SEEDS)))
    np.testing.assert_equal(pickle.loads(pickle.dumps(prunings)), prunings)


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ([], "at least one"),
        ([{}, {"min_samples_leaf": 2}], "differ only in min_samples_split, cp and max_depth"),
        ([{}, {"family": "gamma"}], "differ only in min_samples_split, cp and max_depth"),
        ([{}, {"balance": False}], "differ only in min_samples_split, cp and max_depth"),
        ([{"max_leaf_nodes": 9}, {"max_leaf_nodes": 9, "max_depth": 2}], "differ only in cp"),
        ([{"max_leaf_nodes": 9}, {"max_leaf_nodes": 9, "min_samples_split": 50}], "differ only in cp"),
    ],
)
def test_settings_that_need_different_trees_are_refused(grid, message):
    table = make_table(np.random.default_rng(0), "gamma")[1]
    with pytest.raises(ValueError, match=message):
        tree.fit_prunings_counts(table, [tree.Settings(**one) for one in grid])


def test_stages_prunings_and_features_that_do_not_exist_are_refused():
    x, table = make_table(np.random.default_rng(0), "normal")
    prunings = tree.fit_prunings(table, [tree.Settings()], tree.Resampling(50, True), SEEDS)
    for stages in [], [0], [1, 6], [1.5], [-1]:
        with pytest.raises(ValueError, match="stages must be"):
            tree.predict_prunings(prunings, tree.points(x), stages)
    with pytest.raises(ValueError, match="5 features, but x has 2"):
        tree.predict_prunings(prunings, tree.points(x[:, :2]), [1])
    with pytest.raises(IndexError, match="no pruning 1 among 1"):
        prunings.forest(1)
