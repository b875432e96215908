"""The unit of a feature, of the response or of exposure changes no prediction beyond that unit."""

import numpy as np
import pytest

from bagstudy import TreeRegressor, tree

FACTORS = [0.1, 1 / 3, 0.7, 1.1, 1e-9, 12, 1e9 / 7, 1e18]


@pytest.mark.parametrize("factor", FACTORS)
def test_a_value_midway_goes_left_in_every_unit(factor):
    for low in range(-40, 60):
        for step in (1, 2, 5, 10, 33):
            x = np.c_[[low, low + step, low + 2 * step]] * factor
            forest = tree.fit_counts(tree.prepare(x[::2], [0, 1]), tree.Settings())
            assert tree.predict_mean(forest, tree.points(x)).tolist() == [0, 0, 1], (low, step)


@pytest.mark.parametrize(
    ("low", "high", "midpoint"),
    [(2, 3, 2.5), (-3, 2, -0.5), (-0.1, 0.1, 0), (1.7e12, 1.7e12 + 2, 1.7e12 + 1)],
)
def test_simple_midpoints_are_shown_exactly(low, high, midpoint):
    model = TreeRegressor().fit([[low], [high]], [0, 1])
    assert tree.nodes(model.forest_)[0].threshold == midpoint
    assert model.predict([[midpoint], [midpoint + 1e-13 * abs(high)]]).tolist() == [0, 1]


@pytest.mark.parametrize("family", ["normal", "poisson", "gamma", "tweedie"])
@pytest.mark.parametrize("seed", range(25))
def test_no_unit_changes_a_prediction(family, seed):
    rng, rows = np.random.default_rng(seed), 400
    x = rng.integers([18, -15, 0, -300, 0], [80, 25, 8, 900, 5], (3 * rows, 5)) / [1, 1, 10, 100, 1]
    x[rng.random(x.shape) < 0.05] = np.nan
    exposure = rng.integers(1, 5, rows) / 4
    y = (rng.poisson(1, rows) + {"normal": -1, "gamma": 1}.get(family, 0)) / exposure
    limits = [{}, {"min_samples_leaf": 5}, {"max_leaf_nodes": 30}, {"cp": 0.003}][seed % 4]

    def predictions(features=1.0, money=1.0, time=1.0):
        table = tree.prepare(x[:rows] * features, y * money / time, exposure * time, [0, 0, 0, 0, 5])
        shrink = money**-0.5 if family == "poisson" else 1  # its prior is 1 / shrink² claims
        settings = tree.Settings(family, shrink=shrink, **limits)
        forest = tree.fit(table, settings, tree.Resampling(rows, True), range(5))
        return tree.predict_each(forest, tree.points(x * features)) * time / money

    expected = predictions()
    for factor in [*FACTORS, *10 ** rng.uniform(-9, 9, 3)]:
        features = np.array([factor, factor, factor, rng.choice(FACTORS), 1])
        np.testing.assert_array_equal(predictions(features), expected)
        for units in ({"money": factor}, {"time": factor}):
            np.testing.assert_allclose(predictions(**units), expected, rtol=1e-10, atol=1e-12)
