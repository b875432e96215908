import json
import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from bagstudy import BaggedTreesRegressor, TreeClassifier, TreeRegressor, tree

RPART = Path(__file__).parent / "rpart"


@pytest.mark.parametrize("family", ["normal", "poisson"])
def test_sizes_and_errors_agree_with_rparts_cross_validation(family):
    draw = runpy.run_path(RPART / "cross_validate.py")["draw"]
    theirs, ours = json.loads((RPART / "cross_validated.json").read_text())[family], []
    for table in range(len(theirs["leaves"])):
        rows = draw(family, table).with_columns(pl.col("d").cast(str))
        train, fresh = rows.filter(train=1), rows.filter(train=0)
        model = TreeRegressor(family, None, None, 10, 5, "cv", random_state=table, balance=False)
        model.fit(train[:, :4], train["y"] / train["exposure"], train["exposure"])
        ours.append([model.get_n_leaves(), ((fresh["mean"] - model.predict(fresh[:, :4])) ** 2).mean()])
    for own, other in zip(np.transpose(ours), theirs.values(), strict=True):
        difference = own - other
        error = difference.std(ddof=1) / len(own) ** 0.5
        assert abs(difference.mean()) < 3 * error < 0.15 * np.mean(other)


def mean_leaves(model):
    return np.sum(model.forest_.child == 0) / model.forest_.trees


def test_copies_of_a_row_stay_in_one_fold():
    """Were they parted, a copy would predict its twin, and a tree of pure noise would keep all its leaves."""
    rng = np.random.default_rng(0)
    x, y = rng.random((200, 3)), rng.normal(size=200)
    thrice = x.repeat(3, axis=0), y.repeat(3)
    near = thrice[0] + 1e-9 * rng.random((600, 3)), thrice[1]
    bag = BaggedTreesRegressor(20, fraction=3, cp="cv", random_state=0)
    assert mean_leaves(bag.fit(x, y)) < 10
    assert mean_leaves(bag.fit(*thrice)) < 10
    assert mean_leaves(bag.fit(*near, groups=np.arange(600) // 3)) < 10
    assert TreeRegressor(cp="cv", random_state=0).fit(*thrice).get_n_leaves() < 10
    assert TreeRegressor(cp="cv", random_state=0).fit(*near).get_n_leaves() > 150


@pytest.mark.parametrize("family", ["normal", "poisson", "gamma", "tweedie", "binomial"])
def test_a_step_is_found_through_missing_values_and_no_thread_changes_it(family):
    rng = np.random.default_rng(1)
    x = rng.random((600, 2))
    high = x[:, 0] > 0.5
    x[high & (rng.random(600) < 0.3), 0] = np.nan
    y = np.where(high, 0.8, 0.2) + rng.uniform(-0.15, 0.15, 600)
    bags = [
        BaggedTreesRegressor(9, family=family, cp="cv", random_state=0, n_jobs=jobs).fit(x, y)
        for jobs in (1, 2)
    ]
    np.testing.assert_array_equal(bags[0].forest_.number, bags[1].forest_.number)
    np.testing.assert_allclose(bags[0].predict([[0.2, 0.5], [np.nan, 0.5]]), [0.2, 0.8], atol=0.04)
    if family in ("normal", "gamma"):  # the others shrink their leaves, so small ones cost little
        assert np.median(np.diff(bags[0].forest_.starts)) <= 5


@pytest.mark.parametrize("rows", [1, 2, 7])
def test_fewer_rows_than_folds(rows):
    x = np.arange(rows, dtype=float)[:, None]
    model = TreeRegressor("poisson", cp="cv", shrink=np.inf).fit(x, x[:, 0] % 2 + (rows == 1))
    assert model.predict(x).sum() == pytest.approx(max(1, rows // 2))


def test_other_words_and_several_prunings_are_refused():
    x = np.arange(4.0)[:, None]
    with pytest.raises(ValueError, match="or 'cv'"):
        TreeClassifier(cp="auto").fit(x, [0, 1, 0, 1])
    with pytest.raises(ValueError, match="need a number"):
        tree.fit_prunings_counts(tree.prepare(x, x[:, 0]), [tree.Settings(cp="cv")])
