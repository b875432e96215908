"""A balanced tree predicts the total of its own resample."""

import numpy as np
import pytest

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
def test_the_estimators_have_the_trees_defaults_and_balance_last(estimator):
    assert vars(tree.Settings()).items() <= estimator().get_params().items()
    *earlier, last = vars(estimator(*range(len(estimator().get_params())))).items()
    assert (earlier[-1], last) == (("random_state", len(earlier) - 1), ("balance", len(earlier)))
