"""A balanced tree predicts the total of its own resample."""

import numpy as np
import pytest
from scipy.special import logit

from bagstudy import BaggedTreesRegressor, TreeRegressor, tree

ROWS, SEEDS = 2000, range(6)
PLAN = tree.Resampling(ROWS, True, rows=ROWS)


def portfolio(rng, rows):
    x = np.column_stack([rng.random((rows, 3)), rng.integers(6, size=rows)])
    exposure, rate = rng.uniform(0.1, 1, rows), 0.05 * np.exp(x[:, 0])
    return x, rng.poisson(rate * exposure) / exposure, exposure, rate


@pytest.mark.parametrize("limits", [{}, {"min_samples_leaf": 30}, {"cp": 0.004}, {"shrink": 0.3}], ids=str)
def test_each_tree_is_rparts_scaled_to_its_resamples_total(limits):
    x, y, exposure, _ = portfolio(np.random.default_rng(0), ROWS)
    table = tree.prepare(x, y, exposure, [0, 0, 0, 6])
    balanced = tree.fit(table, tree.Settings("poisson", **limits), PLAN, SEEDS)
    plain = tree.fit(table, tree.Settings("poisson", balance=False, **limits), PLAN, SEEDS)
    np.testing.assert_array_equal(balanced.child, plain.child)
    np.testing.assert_array_equal(balanced.number[plain.child > 0], plain.number[plain.child > 0])
    found, unscaled = (tree.predict_each(forest, tree.points(x)) for forest in (balanced, plain))
    for seed in SEEDS:
        weight = tree.draw(PLAN, seed) * exposure
        factor = (weight @ y) / (weight @ unscaled[seed])
        assert abs(factor - 1) > 1e-4
        np.testing.assert_allclose(found[seed], factor * unscaled[seed], rtol=1e-12)


@pytest.mark.parametrize(("family", "shift"), [("normal", -1), ("normal", 1e6), ("gamma", 0)])
def test_trees_whose_leaves_are_means_keep_every_bit(family, shift):
    rng = np.random.default_rng(0)
    x, _, exposure, _ = portfolio(rng, ROWS)
    table = tree.prepare(x, rng.gamma(2, 0.5, ROWS) + shift, exposure)
    on, off = (tree.fit(table, tree.Settings(family, 6, balance=b), PLAN, SEEDS) for b in (True, False))
    assert on.number.tobytes() == off.number.tobytes()


def test_a_default_bag_on_rare_claims_predicts_the_true_total_of_fresh_rows():
    rng = np.random.default_rng(0)
    x, y, exposure, _ = portfolio(rng, 100_000)  # about 4,700 claims, whose own noise is 1.5%
    fresh, _, years, rate = portfolio(rng, 50_000)

    def share_of_truth(**options):
        bag = BaggedTreesRegressor(10, family="poisson", random_state=0, **options).fit(x, y, exposure)
        return (bag.predict(fresh) @ years) / (rate @ years)

    assert share_of_truth() == pytest.approx(1, abs=0.05)
    assert share_of_truth(balance=False) < 0.8


@pytest.mark.parametrize("estimator", [TreeRegressor, BaggedTreesRegressor])
def test_the_estimators_have_the_trees_defaults_and_new_parameters_last(estimator):
    assert vars(tree.Settings()).items() <= estimator().get_params().items()
    by_position = vars(estimator(*range(len(estimator().get_params()))))
    assert sorted(by_position, key=by_position.get)[-4:] == [
        "random_state",
        "balance",
        "power",
        "max_features",
    ]


@pytest.mark.parametrize("family", ["tweedie", "binomial"])
@pytest.mark.parametrize("limits", [{}, {"min_samples_leaf": 30}, {"shrink": 0.1}, {"shrink": 30}], ids=str)
@pytest.mark.parametrize("share", [0.01, 0.4, 0.98])
def test_one_factor_on_costs_or_on_odds_gives_the_resamples_total(family, limits, share):
    rng = np.random.default_rng(0)
    x, _, exposure, _ = portfolio(rng, ROWS)
    y = (rng.random(ROWS) < share ** (0.5 + x[:, 0])) * (
        rng.gamma(1, 900, ROWS) if family == "tweedie" else 1
    )
    table, link = tree.prepare(x, y, exposure), np.log if family == "tweedie" else logit
    found, unscaled = (
        tree.predict_each(
            tree.fit(table, tree.Settings(family, balance=b, **limits), PLAN, SEEDS), tree.points(x)
        )
        for b in (True, False)
    )
    for seed in SEEDS:
        weight, shift = tree.draw(PLAN, seed) * exposure, link(found[seed]) - link(unscaled[seed])
        assert weight @ found[seed] == pytest.approx(weight @ y, rel=1e-12)
        assert np.ptp(shift) < 1e-8 < abs(shift[0])


@pytest.mark.parametrize(
    "y", [[0, 0, 0, 0], [1, 1, 1, 1], [0, 1, 1, 1], [1, 1, 1, 1 - 1e-16], [0, 0, 0, 1e-50]]
)
@pytest.mark.parametrize("trials", [1e-30, 0.1, 1, 1e30])
@pytest.mark.parametrize("shrink", [1e-9, 1, np.inf])
def test_no_probability_is_0_or_1(y, trials, shrink):
    x, plan = np.c_[range(4)], tree.Resampling(4, True, rows=4)
    table, settings = tree.prepare(x, y, np.full(4, trials)), tree.Settings("binomial", shrink=shrink)
    each = tree.predict_each(tree.fit(table, settings, plan, range(30)), tree.points(x))
    means = tree.predict_prunings(
        tree.fit_prunings(table, [settings], plan, range(30)), tree.points(x), [1, 30]
    )
    for predicted in (each, means):
        assert 0 < predicted.min() <= predicted.max() < 1


def test_a_resample_of_one_class_misses_its_total_by_less_than_half_a_trial():
    for y in (0, 1):
        (leaf,) = tree.nodes(
            tree.fit_counts(tree.prepare(np.c_[range(50)], [y] * 50), tree.Settings("binomial"))
        )
        assert 0.3 < 50 * abs(leaf.value - y) < 0.5
