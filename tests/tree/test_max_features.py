import numpy as np
import pytest
from scipy import stats
from sklearn.ensemble import RandomForestRegressor

from bagstudy import BaggedTreesRegressor, TreeRegressor, tree
from bagstudy.tree import Settings, fit_loop, nodes


@pytest.mark.parametrize(("max_features", "leaf"), [(1, 1), (0.4, 1), (2, 8)])
def test_forests_agree_with_scikit_learns_within_standard_errors(max_features, leaf):
    """Two features have few values, so they are often constant in a node. Leaves count every row once."""
    found = []
    for seed in range(25):
        rng = np.random.default_rng(seed)
        x = np.column_stack([rng.random((700, 4)), rng.integers(2, size=700), rng.integers(5, size=700)])
        mean = 3 * x[:, 0] + x[:, 4] * x[:, 1] + 0.3 * x[:, 5]
        y, keys = rng.normal(mean, 0.5), {"max_features": max_features, "min_samples_leaf": leaf}
        ours = BaggedTreesRegressor(12, replace=False, random_state=seed, **keys).fit(x[:200], y[:200])
        theirs = RandomForestRegressor(12, bootstrap=False, random_state=seed, **keys).fit(x[:200], y[:200])
        errors = [np.mean((model.predict(x[200:]) - mean[200:]) ** 2) for model in (ours, theirs)]
        sizes = len(ours.forest_.child), sum(each.tree_.node_count for each in theirs.estimators_)
        found.append([errors, sizes])
    for own, other in np.transpose(found, (1, 2, 0)):
        assert abs(np.mean(own - other)) <= 3 * stats.sem(own - other) < 0.15 * other.mean()


def test_the_root_takes_the_best_of_its_drawn_features():
    """With 2 of 4, the best feature is there in 3 of the 6 pairs, the second wins 2, and the third 1."""
    x = np.array(np.meshgrid(*[[0.0, 1]] * 4)).reshape(4, -1).T
    bag = BaggedTreesRegressor(3000, False, max_depth=1, max_features=2, random_state=0)
    forest = bag.fit(x, x @ [8, 4, 2, 1]).forest_
    roots = np.bincount([nodes(forest, index)[0].feature for index in range(3000)], minlength=4)
    assert roots[3] == 0
    assert stats.chisquare(roots[:3], [1500, 1000, 500]).pvalue > 0.001


def test_a_whole_number_is_a_count_and_a_float_a_share():
    counts = [Settings(max_features=given).features_per_split(100) for given in (1, 1.0, 0.29, 1e-9, None)]
    assert counts == [1, 100, 29, 1, 100]


@pytest.mark.parametrize("given", [0, 3, 1.5, 0.0, True, "sqrt"])
def test_an_impossible_number_is_refused(given):
    with pytest.raises(ValueError, match="max_features"):
        TreeRegressor(max_features=given).fit(np.eye(2), [0, 1])


@pytest.mark.parametrize("family", ["normal", "poisson"])
@pytest.mark.parametrize("limits", [{}, {"max_leaf_nodes": 40}, {"min_samples_leaf": 9}], ids=str)
@pytest.mark.parametrize("columns", [slice(None), slice(3), slice(3, None)], ids=str)
def test_sorting_on_demand_grows_the_same_trees(monkeypatch, family, limits, columns):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.random((6000, 3)), rng.integers([2, 30, 300], size=(6000, 3))])
    y = rng.poisson(1 + x[:, 0] + x[:, 4] % 3) * rng.random(6000)
    x[rng.random(x.shape) < [0, 0.2, 0, 0, 0.1, 0]] = np.nan
    table = tree.prepare(x[:, columns], y, levels=[0, 0, 0, 0, 30, 0][columns])
    forests = []
    for share in (0, 1):
        monkeypatch.setattr(fit_loop, "ON_DEMAND", share)
        settings = Settings(family, max_features=2, **limits)
        forests.append(tree.fit(table, settings, tree.Resampling(6000, True), range(3)))
    for own, other in zip(*forests, strict=True):
        np.testing.assert_allclose(own, other, rtol=1e-9)
