"""Estimators that release 0.1.0 pickled, against the predictions that it stored with them."""

import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone

FOLDER = Path(__file__).parent / "1"
TABLE = pl.read_csv(FOLDER / "table.csv")
STORED = pl.read_csv(FOLDER / "pickled-predictions.csv")
X, EXPOSURE = TABLE.select("age", "value", "zone"), TABLE["exposure"]
RATE = TABLE["claims"] / EXPOSURE
each_model = pytest.mark.parametrize("name", ["tree", "bag"])


def load(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


@each_model
def test_they_predict_as_they_did(name):
    np.testing.assert_array_equal(load(name).predict(X), STORED[name])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(load(name))).predict(X), STORED[name])


@each_model
@pytest.mark.parametrize("copy", [clone, lambda model: model], ids=["clone", "itself"])
def test_a_refit_gives_the_same_unbalanced_model(name, copy):
    model = copy(load(name))
    assert model.get_params()["balance"] is False
    np.testing.assert_array_equal(model.fit(X, RATE, EXPOSURE).predict(X), STORED[name])


def test_out_of_bag_predictions_are_kept_and_made_again():
    bag = load("bag")
    np.testing.assert_array_equal(bag.oob_prediction_, STORED["bag_out_of_bag"])
    np.testing.assert_array_equal(bag.fit(X, RATE, EXPOSURE).oob_prediction_, STORED["bag_out_of_bag"])


def test_they_print():
    tree, bag = load("tree"), load("bag")
    assert (
        " ".join(repr(tree).split())
        == "TreeRegressor(balance=False, family='poisson', min_samples_leaf=10, random_state=0)"
    )
    assert f": {STORED['tree'][0]:.7g}" in str(tree)
    assert str(tree) == str(clone(tree).fit(X, RATE, EXPOSURE))
    assert bag.rules(9) == clone(bag).fit(X, RATE, EXPOSURE).rules(9)
