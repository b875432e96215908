"""The grower against scikit-learn, brute force, and the invariances that a tree must have."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.special import xlogy
from sklearn.tree import DecisionTreeRegressor

from bagstudy import tree

FAMILIES = ["normal", "poisson", "gamma", "tweedie", "binomial"]
LEVELS = [0, 0, 0, 5, 3]


def mixed_table(rng, family, rows, missing=0.15):
    """A continuous, a tied and a nearly binary column, and two of categories."""
    x = np.column_stack([rng.normal(size=rows), *(rng.integers(k, size=rows) for k in (rows // 3, 3, 5, 3))])
    mean = np.exp(0.3 * x[:, 0] + 0.3 * x[:, 2] + rng.normal(size=5)[x[:, 3].astype(int)] / 2)
    exposure = rng.uniform(0.1, 2, rows)
    y = {
        "normal": rng.normal(mean),
        "poisson": rng.poisson(mean * exposure) / exposure,
        "gamma": rng.gamma(2, mean / 2),
        "tweedie": rng.gamma(rng.poisson(mean * exposure), 700) / exposure,
        "binomial": rng.binomial(trials := np.ceil(exposure).astype(int), mean / (2 + mean)) / trials,
    }[family]
    x[rng.random(x.shape) < missing] = np.nan
    return x, y, exposure


def predict(forest, x):
    return tree.predict_mean(forest, tree.points(x))


def deviance(family, y, weight, mu=None, power=1.5):
    mu = np.average(y, weights=weight) if mu is None else mu
    if family == "normal":
        return weight @ (y - mu) ** 2
    if family == "poisson":
        return 2 * weight @ (xlogy(y, y) - xlogy(y, mu) - y + mu)
    if family == "binomial":
        mu = np.minimum(mu, 1)
        return 2 * weight @ (xlogy(y, y) - xlogy(y, mu) + xlogy(1 - y, 1 - y) - xlogy(1 - y, 1 - mu))
    if family == "tweedie":
        p, q = power, 2 - power
        return (
            2 * weight @ (y**q / (1 - p) / q - y * mu ** (1 - p) / (1 - p) + mu**q / q) if np.any(mu) else 0
        )
    return 2 * weight @ (y / mu - 1 - np.log(y / mu))


def goes_left(node, x):
    column = x[:, node.feature]
    left = column <= node.threshold if node.left_levels is None else np.isin(column, node.left_levels)
    return np.where(np.isnan(column), node.missing_left, left)


def rows_by_node(nodes, x):
    rows = {0: np.arange(len(x))}
    for index, node in enumerate(nodes):
        if node.left:
            left = goes_left(node, x[rows[index]])
            rows[node.left], rows[node.right] = rows[index][left], rows[index][~left]
    return rows


def all_splits(x, y, weight, every_subset):
    for column, levels in zip(x.T, LEVELS, strict=True):
        if not levels:
            for value in np.unique(column[~np.isnan(column)]):
                yield column <= value
                yield (column <= value) | np.isnan(column)
            continue
        codes = np.nan_to_num(column, nan=-1)
        ordered = sorted(
            set(codes),
            key=lambda c: (np.average(y[codes == c], weights=weight[codes == c]), np.sum(codes == c)),
        )
        for size in range(1, len(ordered)):
            for subset in combinations(ordered, size) if every_subset else [ordered[:size]]:
                yield np.isin(codes, subset)


def split_deviance(family, y, weight, left, power):
    return sum(deviance(family, y[side], weight[side], power=power) for side in (left, ~left))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("rows", "leaf"), [(12, 1), (40, 1), (40, 4), (150, 1), (300, 15)])
@pytest.mark.parametrize("seed", range(3))
def test_every_split_is_the_best_that_brute_force_finds(family, rows, leaf, seed):
    x, y, weight = mixed_table(np.random.default_rng([seed, rows]), family, rows)
    power = [1.5, 1.1, 1.9][seed]
    settings = tree.Settings(family, max_depth=4, min_samples_leaf=leaf, power=power)
    nodes = tree.nodes(tree.fit_counts(tree.prepare(x, y, weight, LEVELS), settings))
    assert len(nodes) > 1
    for index, at in rows_by_node(nodes, x).items():
        assert len(at) >= leaf
        if nodes[index].left:
            splits = all_splits(x[at], y[at], weight[at], every_subset=leaf == 1)
            allowed = [left for left in splits if leaf <= left.sum() <= len(at) - leaf]
            best = min(split_deviance(family, y[at], weight[at], left, power) for left in allowed)
            found = split_deviance(family, y[at], weight[at], goes_left(nodes[index], x[at]), power)
            assert found == pytest.approx(best, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize(
    "limits",
    [
        {},
        {"max_depth": 1},
        {"max_depth": 5},
        {"max_leaf_nodes": 2},
        {"max_leaf_nodes": 50},
        {"max_leaf_nodes": 20, "max_depth": 5, "min_samples_leaf": 7},
        {"min_samples_leaf": 20},
        {"min_samples_split": 60},
    ],
    ids=str,
)
@pytest.mark.parametrize(("size", "replace"), [(3000, True), (9000, True), (300, False)])
@pytest.mark.parametrize("distinct", [[9, 9, 9, 9], [4, 40, 700, 10**6], [10**6] * 4], ids=str)
def test_in_bag_predictions_are_scikit_learns(limits, size, replace, distinct):
    rng = np.random.default_rng(size)
    x = rng.integers(distinct, size=(3000, 4)).astype(float)
    y, weight = rng.normal(np.sin(4 * x / distinct).sum(axis=1)), rng.uniform(0.5, 2, 3000)
    x[rng.random(3000) < 0.2, 1] = np.nan
    plan = tree.Resampling(size, replace, rows=3000)
    forest = tree.fit(tree.prepare(x, y, weight), tree.Settings(**limits), plan, [7])
    bag = np.repeat(np.arange(3000), tree.draw(plan, 7))
    theirs = DecisionTreeRegressor(random_state=0, **limits).fit(x[bag], y[bag], weight[bag])
    np.testing.assert_allclose(predict(forest, x[bag]), theirs.predict(x[bag]), atol=1e-11)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "limits", [{}, {"min_samples_leaf": 20}, {"max_leaf_nodes": 12, "cp": 0.01}], ids=str
)
@pytest.mark.parametrize("seed", range(4))
def test_counts_grow_the_tree_of_the_duplicated_rows(family, limits, seed):
    rng = np.random.default_rng(seed)
    x, y, weight = mixed_table(rng, family, 400)
    counts, settings = rng.poisson(1.5, 400), tree.Settings(family, **limits)
    bag = rng.permutation(np.repeat(np.arange(400), counts))
    by_counts = tree.fit_counts(tree.prepare(x, y, weight, LEVELS), settings, counts, seed)
    by_rows = tree.fit_counts(tree.prepare(x[bag], y[bag], weight[bag], LEVELS), settings, None, seed)
    np.testing.assert_array_equal(by_counts.test, by_rows.test)
    np.testing.assert_allclose(predict(by_counts, x), predict(by_rows, x), rtol=1e-10)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("cp", [0.002, 0.01, 0.05])
@pytest.mark.parametrize("seed", range(3))
def test_pruning_finds_the_cheapest_of_all_subtrees(family, cp, seed):
    x, y, weight = mixed_table(np.random.default_rng(seed), family, 200)
    table = tree.prepare(x, y, weight, LEVELS)
    full, pruned = (
        tree.fit_counts(table, tree.Settings(family, max_depth=4, cp=c, balance=False)) for c in (0, cp)
    )
    nodes, price = tree.nodes(full), cp * deviance(family, y, weight)
    rows, overall = rows_by_node(nodes, x), np.average(y, weights=weight)
    prior = {
        "poisson": 1,
        "tweedie": np.mean((weight * y)[y > 0]),
        "binomial": overall / min(overall, 1 - overall),
    }.get(family, 0)

    def costs(index):
        at, node = rows[index], nodes[index]
        mu = (weight[at] @ y[at] + prior) / (weight[at].sum() + prior / overall)
        splits = [a + b for a in costs(node.left) for b in costs(node.right)] if node.left else []
        return [deviance(family, y[at], weight[at], mu) + price, *splits]

    cost = deviance(family, y, weight, predict(pruned, x)) + price * np.sum(pruned.child == 0)
    assert cost == pytest.approx(min(costs(0)), rel=1e-10)


def test_poisson_leaves_are_shrunk_and_may_have_no_claims():
    table = tree.prepare([[0]] * 4 + [[1]] * 4, [0, 0, 0, 0, 1, 2, 3, 4])
    root, left, right = tree.nodes(tree.fit_counts(table, tree.Settings("poisson", balance=False)))
    assert root.threshold == 0.5
    assert [left.value, right.value] == pytest.approx([0.2083333, 2.2916667], abs=5e-8)


@pytest.mark.parametrize("family", FAMILIES)
def test_with_a_limit_on_leaves_the_best_split_of_all_leaves_is_next(family):
    x, y, weight = mixed_table(np.random.default_rng(0), family, 150)
    table, best = tree.prepare(x, y, weight, LEVELS), None
    for limit in range(2, 9):
        nodes = tree.nodes(tree.fit_counts(table, tree.Settings(family, max_leaf_nodes=limit, shrink=1e4)))
        leaves = [at for index, at in rows_by_node(nodes, x).items() if not nodes[index].left]
        own = [deviance(family, y[at], weight[at]) for at in leaves]
        assert best is None or sum(own) == pytest.approx(best, rel=1e-9)
        best = min(
            sum(own) - before + split_deviance(family, y[at], weight[at], left, 1.5)
            for at, before in zip(leaves, own, strict=True)
            for left in all_splits(x[at], y[at], weight[at], every_subset=False)
            if 0 < left.sum() < len(at)
        )


@pytest.mark.parametrize("family", ["poisson", "tweedie"])
def test_a_resample_without_a_claim_predicts_zero(family):
    table = tree.prepare([[0], [1], [2]], [0, 0, 3])
    forest = tree.fit_counts(table, tree.Settings(family, cp=0.01), [2, 1, 0])
    assert tree.nodes(forest) == [tree.Node(value=0.0)]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("leaf", [1, 6])
@pytest.mark.parametrize("seed", range(3))
def test_renaming_levels_changes_no_prediction(family, leaf, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.integers([30, 6], size=(300, 2)), rng.poisson(0.4, 300) + (family == "gamma")
    y = np.minimum(y, 1) if family == "binomial" else y
    renamed = np.column_stack([rng.permutation(30)[x[:, 0]], rng.permutation(6)[x[:, 1]]])
    counts, settings = rng.poisson(1, 300), tree.Settings(family, min_samples_leaf=leaf)
    first, second = (
        predict(tree.fit_counts(tree.prepare(codes, y, levels=[30, 6]), settings, counts), codes)
        for codes in (x, renamed)
    )
    np.testing.assert_allclose(first, second, rtol=1e-12)


def test_alternating_levels_take_one_split_and_strangers_follow_the_larger_child():
    table = tree.prepare([[0], [1], [2], [3], [1]], [9, 1, 9, 1, 1], levels=[5])
    forest = tree.fit_counts(table, tree.Settings())
    assert len(tree.nodes(forest)) == 3
    strangers = [[4], [5], [1000], [-1], [np.nan]]
    assert predict(forest, [[0], [1], [2], [3], *strangers]).tolist() == [9, 1, 9, 1] + [1] * 5
    assert predict(tree.fit_counts(table, tree.Settings(), [5, 1, 1, 1, 1]), strangers).tolist() == [9] * 5


@pytest.mark.parametrize(
    ("family", "scale", "shift"),
    [("normal", 1e4, 0), ("normal", 1e-30, 0), ("normal", 1, 1e12), ("normal", 1, -1e12), ("gamma", 1e4, 0)],
)
@pytest.mark.parametrize("leaves", [None, 60])
def test_the_unit_and_origin_of_y_change_no_split(family, scale, shift, leaves):
    rng = np.random.default_rng(0)
    x, y = mixed_table(rng, family, 500)[0], rng.integers(1, 5, 500)  # whole numbers tie often
    settings = tree.Settings(family, max_leaf_nodes=leaves)
    plain, moved = (
        tree.fit_counts(tree.prepare(x, v, levels=LEVELS), settings) for v in (y, y * scale + shift)
    )
    np.testing.assert_array_equal(plain.test, moved.test)
    np.testing.assert_array_equal(plain.number[plain.child > 0], moved.number[moved.child > 0])
    np.testing.assert_allclose(predict(plain, x) * scale + shift, predict(moved, x), rtol=1e-14)


@pytest.mark.parametrize("family", ["normal", "gamma"])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("repeats", [1, 200])
def test_a_response_over_many_orders_of_magnitude_is_fitted_exactly(family, sign, repeats):
    steps = np.repeat(np.arange(60.0), repeats)
    x, y = np.column_stack([sign * steps, np.tile(np.arange(repeats), 60)]), 5.0**steps
    forest = tree.fit_counts(tree.prepare(x, y), tree.Settings(family))
    np.testing.assert_allclose(predict(forest, x), y, rtol=1e-12)
    assert np.sum(forest.child == 0) == 60


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("limits", [{}, {"max_leaf_nodes": 150, "min_samples_leaf": 3}], ids=str)
@pytest.mark.parametrize(("cells_per_bin", "room"), [(1, 10**6), (8, 0), (10**6, 10**6)])
def test_bins_and_sorted_indices_grow_the_same_tree(family, limits, cells_per_bin, room, monkeypatch):
    x, y, weight = mixed_table(np.random.default_rng(0), family, 3000)
    arguments = tree.Settings(family, **limits), tree.Resampling(3000, True), [0, 1, 2]
    usual = tree.fit(tree.prepare(x, y, weight, LEVELS), *arguments)
    monkeypatch.setattr("bagstudy.tree.table.CELLS_PER_BIN", cells_per_bin)
    monkeypatch.setattr("bagstudy.tree.workspace.HISTOGRAM_BINS", room)
    other = tree.fit(tree.prepare(x, y, weight, LEVELS), *arguments)
    np.testing.assert_array_equal(usual.test, other.test)
    np.testing.assert_allclose(usual.number, other.number, rtol=1e-10)


def test_levels_are_told_apart_far_from_zero():
    x, y = [[0, 0], [1, 0], [1, 1], [1, 2], [1, 3]], [0, *(1e9 + np.array([0.1, 0, 0.1, 0]))]
    forest = tree.fit_counts(tree.prepare(x, y, levels=[0, 4]), tree.Settings(max_depth=2))
    assert predict(forest, x).tolist() == y


def test_a_split_without_gain_is_kept_only_if_later_ones_gain():
    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert predict(tree.fit_counts(tree.prepare(x, y), tree.Settings()), x).tolist() == y
    assert len(tree.nodes(tree.fit_counts(tree.prepare(x, y), tree.Settings(max_depth=1)))) == 1


def test_no_feature_wins_ties_by_its_position():
    rng = np.random.default_rng(0)
    signal = rng.random(50)
    x = np.column_stack([signal, -signal, rng.random((50, 4)), 2 * signal])
    plan = tree.Resampling(50, replace=False)
    forest = tree.fit(tree.prepare(x, signal), tree.Settings(max_depth=1), plan, np.arange(900))
    wins = np.bincount([tree.nodes(forest, b)[0].feature for b in range(900)])
    assert wins[[0, 1, 6]] == pytest.approx(300, abs=4 * np.sqrt(200))


def test_thresholds_lie_midway_between_values_of_the_resample():
    values = [0, 1, 2, 7, np.nextafter(7, 8), 1e308, 1.5e308]
    table = tree.prepare(np.c_[values], np.arange(7))
    nodes = tree.nodes(tree.fit_counts(table, tree.Settings(), [1, 0, 1, 1, 1, 1, 1]))
    thresholds = sorted(node.threshold for node in nodes if node.left)
    assert thresholds[:2] == [1, 4.5]
    assert all(low <= at < high for at, (low, high) in zip(thresholds[2:], pairwise(values[3:]), strict=True))


def test_being_missing_can_be_the_split():
    x = [[1], [2], [3], [np.nan], [np.nan]]
    forest = tree.fit_counts(tree.prepare(x, [0, 0, 0, 5, 5]), tree.Settings())
    assert predict(forest, [[-9], [99], [np.nan]]).tolist() == [0, 0, 5]
