"""Fitting many trees, storing them, and predicting from them."""

import numpy as np
import pytest

from bagstudy import tree
from bagstudy.tree import fit_loop

ROWS = 600
LEVELS = (0, 4, 0, 70)
SEEDS = np.array([0, 1, 2**63 + 5, 2**64 - 1, 9], np.uint64)


def features(rng, rows, levels, missing):
    x = np.column_stack([rng.integers(k + 2, size=rows) if k else rng.normal(size=rows) for k in levels])
    return np.where(rng.random(x.shape) < missing, np.nan, x.round(2))


def make_table(levels=LEVELS, missing=0.1):
    rng = np.random.default_rng(0)
    x = features(rng, ROWS, [max(k - 2, 0) for k in levels], missing)
    return tree.prepare(x, rng.normal(np.nan_to_num(x[:, 0])), levels=levels)


def walk(nodes, row):
    node = nodes[0]
    while node.value is None:
        value = row[node.feature]
        if np.isnan(value):
            left = node.missing_left
        elif node.left_levels is None:
            left = value <= node.threshold
        else:
            left = value in node.left_levels or (node.unseen_left and value >= LEVELS[node.feature])
        node = nodes[node.left if left else node.right]
    return node.value


@pytest.mark.parametrize("leaves", [1, 2, 7, 50, 100, 101, None])
@pytest.mark.parametrize("rows", [0, 1, 13, 700])
@pytest.mark.parametrize(("levels", "missing"), [(LEVELS, 0.1), ((0, 0), 0), ((0, 0), 0.1)])
def test_predictions_follow_the_nodes(leaves, rows, levels, missing):
    settings = tree.Settings(max_leaf_nodes=leaves)
    forest = tree.fit(make_table(levels, missing), settings, tree.Resampling(ROWS, True), SEEDS)
    x = features(np.random.default_rng(1), rows, levels, missing)
    members = [tree.nodes(forest, b) for b in range(len(SEEDS))]
    for row, node in zip(x, members[0], strict=False):  # some points lie exactly on a threshold
        if node.threshold is not None:
            row[node.feature] = node.threshold
    expected = np.array([[walk(nodes, row) for row in x] for nodes in members])
    np.testing.assert_array_equal(tree.predict_each(forest, tree.points(x)), expected)
    np.testing.assert_allclose(tree.predict_mean(forest, tree.points(x)), expected.mean(axis=0), atol=1e-14)


@pytest.mark.parametrize("levels", [LEVELS, (0, 0)])
def test_a_prediction_depends_neither_on_the_other_points_nor_on_threads(levels):
    forest = tree.fit(
        make_table(levels), tree.Settings(max_leaf_nodes=30), tree.Resampling(ROWS, True), SEEDS
    )
    x = features(np.random.default_rng(1), 20_011, levels, 0.1)
    in_pieces = np.concatenate(
        [tree.predict_mean(forest, tree.points(part)) for part in np.array_split(x, 2400)]
    )
    for threads in (1, 3):
        np.testing.assert_array_equal(tree.predict_mean(forest, tree.points(x), threads), in_pieces)
    np.testing.assert_allclose(tree.predict_each(forest, tree.points(x)).mean(axis=0), in_pieces, atol=1e-14)


@pytest.mark.parametrize(
    "plan",
    [
        tree.Resampling(ROWS, True, rows=ROWS),
        tree.Resampling(20, False, rows=ROWS),
        tree.Resampling(5000, True, copies=np.arange(ROWS) % 40),
        tree.Resampling(30, False, groups=np.arange(ROWS) % 50),
    ],
)
def test_each_tree_is_grown_on_the_draw_of_its_seed(plan):
    table, settings = make_table(), tree.Settings(min_samples_leaf=3)
    forest = tree.fit(table, settings, plan, SEEDS)
    for index, seed in enumerate(SEEDS):
        assert tree.nodes(forest, index) == tree.nodes(
            tree.fit_counts(table, settings, tree.draw(plan, seed), seed)
        )


@pytest.mark.parametrize(("threads", "batch"), [(2, 10**6), (8, 10**6), (1, 1)])
def test_threads_and_batches_change_no_byte(threads, batch, monkeypatch):
    arguments = make_table(), tree.Settings(), tree.Resampling(ROWS, True), SEEDS
    plain = tree.fit(*arguments)
    monkeypatch.setattr(fit_loop, "BATCH_NODES", batch)
    assert [array.tobytes() for array in tree.fit(*arguments, threads)] == [
        array.tobytes() for array in plain
    ]


def test_a_forest_is_rebuilt_from_read_only_bytes():
    table = make_table()
    forest = tree.fit(table, tree.Settings(), tree.Resampling(ROWS, True), SEEDS)
    copy = tree.Forest(
        *(np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape) for array in forest)
    )
    points = tree.points(table.cell_features())
    np.testing.assert_array_equal(tree.predict_each(copy, points), tree.predict_each(forest, points))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": [1, 2]}, "x must be a table"),
        ({"x": [[1], [np.inf]]}, "column 0 of x holds an infinite value"),
        ({"y": [1]}, "x has 2 rows"),
        ({"y": [1, np.nan]}, "y is missing or infinite in 1 rows"),
        ({"y": [1, 1e200]}, "rescale"),
        ({"y": [0, 1e-200]}, "rescale"),
        ({"exposure": [1, 0]}, "exposure must be positive"),
        ({"levels": [1]}, "codes are 0 to 0"),
        ({"x": [[0], [0.5]], "levels": [2]}, "codes are 0 to 1"),
        ({"levels": [0, 0]}, "levels has 2 entries"),
    ],
)
def test_a_bad_table_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        tree.prepare(**{"x": [[0], [1]], "y": [1, 2]} | change)


@pytest.mark.parametrize(
    "setting",
    [
        {"family": "categorical"},
        {"max_depth": -1},
        {"max_leaf_nodes": 2.5},
        {"min_samples_split": 1},
        {"min_samples_leaf": True},
        {"cp": np.nan},
        {"shrink": 0},
        {"balance": "no"},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=f"{next(iter(setting))} must be"):
        tree.Settings(**setting)


def test_mismatches_are_refused():
    table = tree.prepare([[0], [1]], [-1, 2])
    with pytest.raises(ValueError, match="poisson family needs y ≥ 0"):
        tree.fit_counts(table, tree.Settings("poisson"))
    with pytest.raises(ValueError, match="gamma family needs y > 0"):
        tree.fit_counts(tree.prepare([[0], [1]], [0, 2]), tree.Settings("gamma"))
    with pytest.raises(ValueError, match="for 3 rows, but the table has 2"):
        tree.fit_counts(table, tree.Settings(), [1, 1, 1])
    with pytest.raises(ValueError, match="no row"):
        tree.fit_counts(table, tree.Settings(), [0, 0])
    with pytest.raises(ValueError, match="no row"):
        tree.fit(
            table, tree.Settings(), tree.Resampling(1, True, copies=[1, 0], groups=[0, 1]), np.arange(30)
        )
    with pytest.raises(ValueError, match="1 features, but x has 2"):
        tree.predict_each(tree.fit_counts(table, tree.Settings()), tree.points([[0, 1]]))
