"""The classifiers, and what every estimator tells about its fit."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from bagstudy import BaggedTreesClassifier, BaggedTreesRegressor, TreeClassifier, TreeRegressor, tree

RNG = np.random.default_rng(0)
X, WEIGHT = RNG.random((600, 4)).astype("f4").astype(float), RNG.uniform(0.5, 2, 600)
Y = RNG.gamma(2, np.exp(2 * X[:, 0] + X[:, 1]))
LABELS = np.where(Y > 12, "lapsed", "stayed")


@pytest.mark.parametrize(("family", "criterion"), [("normal", "squared_error"), ("poisson", "poisson")])
@pytest.mark.parametrize(
    "limits", [{"min_samples_leaf": 15}, {"max_leaf_nodes": 9, "min_samples_leaf": 5}], ids=str
)
def test_importances_and_leaves_are_scikit_learns(family, criterion, limits):
    ours = TreeRegressor(family, shrink=1e6, **limits).fit(X, Y, WEIGHT)
    theirs = DecisionTreeRegressor(criterion=criterion, **limits).fit(X, Y, WEIGHT)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)
    assert (
        len(set(zip(ours.apply(X), theirs.apply(X), strict=True)))
        == ours.get_n_leaves()
        == theirs.get_n_leaves()
    )


def test_a_bag_averages_the_shares_of_the_trees_that_split():
    y = Y * (np.arange(600) < 2)  # some resamples hold only zeros
    bag = BaggedTreesRegressor(30, max_depth=1, random_state=0, n_jobs=2).fit(X, y)
    roots = [root.feature for index in range(30) if (root := tree.nodes(bag.forest_, index)[0]).left]
    assert 1 < len(roots) < 30
    np.testing.assert_allclose(bag.feature_importances_, np.bincount(roots, minlength=4) / len(roots))


def test_pruned_splits_have_no_importance():
    assert TreeRegressor(cp=0.1).fit(X, Y).feature_importances_.tolist() == [1, 0, 0, 0]
    assert TreeRegressor(cp=1).fit(X, Y).feature_importances_.tolist() == [0, 0, 0, 0]


def test_apply_names_the_leaves_that_predict():
    bag = BaggedTreesRegressor(3, family="tweedie", power=1.7, random_state=0).fit(X, Y)
    values = [
        np.array([node.value for node in tree.nodes(bag.forest_, b)])[bag.apply(X)[:, b]] for b in range(3)
    ]
    np.testing.assert_allclose(np.mean(values, axis=0).astype(float), bag.predict(X))


@pytest.mark.parametrize(("kind", "y"), [(BaggedTreesRegressor, Y), (BaggedTreesClassifier, LABELS)])
def test_the_out_of_bag_score_is_the_score_of_the_out_of_bag_predictions(kind, y, monkeypatch):
    weight = WEIGHT * (np.arange(600) > 9)
    bag = pickle.loads(pickle.dumps(kind(3, random_state=0).fit(X, y, weight)))
    rows = bag.oob_trees_ > 0
    assert 300 < rows.sum() < 590
    predicted = bag.oob_prediction_ if y is Y else bag.classes_[bag.oob_decision_function_.argmax(axis=1)]
    monkeypatch.setattr(bag, "predict", lambda _: predicted[rows])
    assert bag.oob_score_ == pytest.approx(bag.score(X[rows], y[rows], weight[rows]))


def test_the_out_of_bag_score_is_that_of_the_fit_and_needs_rows():
    y, weight = Y.copy(), WEIGHT.copy()
    bag = BaggedTreesRegressor(3, random_state=0).fit(X, y, weight)
    y[:], weight[:] = 0, 1
    assert bag.oob_score_ == BaggedTreesRegressor(3, random_state=0).fit(X, Y, WEIGHT).oob_score_
    assert np.isnan(BaggedTreesRegressor(3, replace=False).fit(X, Y).oob_score_)


@pytest.mark.parametrize("name", ["feature_importances_", "oob_score_"])
def test_a_released_pickle_says_what_it_lacks(name):
    bag = pickle.loads((Path(__file__).parents[1] / "released/1/bag.pickle").read_bytes())
    with pytest.raises(AttributeError, match=f"{name}: fit it again"):
        getattr(bag, name)


@pytest.mark.parametrize(
    ("kind", "regressor"), [(TreeClassifier, TreeRegressor), (BaggedTreesClassifier, BaggedTreesRegressor)]
)
def test_a_classifier_is_the_binomial_regressor_whichever_label_comes_first(kind, regressor):
    options = {"random_state": 0, "min_samples_leaf": 20, "max_depth": 2}
    model = kind(**options).fit(X, LABELS, WEIGHT)
    assert model.classes_.tolist() == ["lapsed", "stayed"]
    for label, probability in zip(model.classes_, model.predict_proba(X).T, strict=True):
        shares = regressor(family="binomial", **options).fit(X, (label == LABELS) * 1.0, WEIGHT)
        np.testing.assert_allclose(probability, shares.predict(X), rtol=1e-10)
        assert (model.predict(X)[probability > 0.5] == label).all()


def test_a_classifiers_stages_are_smaller_bags():
    small, large = (BaggedTreesClassifier(trees, random_state=0).fit(X, LABELS) for trees in (2, 4))
    np.testing.assert_allclose(list(large.staged_predict_proba(X))[1], small.predict_proba(X))
    np.testing.assert_array_equal(list(large.staged_predict(X))[1], small.predict(X))


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (TreeClassifier(), list("abc"), "3 classes"),
        (TreeClassifier(), list("aaa"), "one class"),
        (TreeClassifier(), ["a", None, "b"], "missing label"),
        (TreeRegressor("binomial"), [0, 1, 2], "needs y between 0 and 1, but y reaches 2"),
        (TreeRegressor("tweedie"), [0, 1, -2], "needs y ≥ 0"),
        (TreeRegressor("tweedie", power=2), [0, 1, 2], "strictly between 1 and 2"),
    ],
)
def test_what_a_family_cannot_take_is_refused(model, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X[:3], y)
