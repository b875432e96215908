"""The scikit-learn fronts."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from bagstudy import BaggedTreesClassifier, BaggedTreesRegressor, TreeClassifier, TreeRegressor

COLUMNS = {
    "region": ["A", "B", "C", "D", None, "A", "B", "D", "B"],
    "age": [20, 30, 40, None, 60, 70, 25, 35, 45],
    "sport": [True, False] * 4 + [True],
}
Y = [9, 1, 9, 1, 9, 9, 1, 1, 1]
FRAMES = {
    "polars text": pl.DataFrame,
    "polars categorical": lambda data: pl.DataFrame(data, schema_overrides={"region": pl.Categorical}),
    "polars enum": lambda data: pl.DataFrame(data, schema_overrides={"region": pl.Enum(list("ZDCBA"))}),
    "pandas text": pd.DataFrame,
    "pandas object": lambda data: pd.DataFrame(data).astype({"region": object}),
    "pandas categorical": lambda data: pd.DataFrame(data).astype({"region": "category"}),
    "pandas nullable": lambda data: pd.DataFrame(data).convert_dtypes(),
}


def exemptions(estimator):
    if isinstance(estimator, TreeRegressor | TreeClassifier):
        return {}
    return {"check_sample_weight_equivalence_on_dense_data": "a weight is an exposure, not a repeated row"}


@parametrize_with_checks(
    [
        TreeRegressor(),
        BaggedTreesRegressor(10),
        TreeRegressor("gamma"),
        TreeRegressor("tweedie"),
        TreeClassifier(),
        BaggedTreesClassifier(10),
    ],
    expected_failed_checks=exemptions,
)
def test_scikit_learn_accepts_them(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # without it, one check skips
    check(estimator)


@pytest.fixture
def sample():
    rng = np.random.default_rng(0)
    x = rng.random((300, 3))
    return x, rng.normal(4.0 * (x[:, 0] > 0.5))


def test_grid_search_in_a_pipeline_finds_the_true_depth(sample):
    pipeline = make_pipeline(StandardScaler(), BaggedTreesRegressor(10, random_state=0))
    search = GridSearchCV(pipeline, {"baggedtreesregressor__max_depth": [0, 1, 12]}).fit(*sample)
    assert search.best_params_ == {"baggedtreesregressor__max_depth": 1}


@pytest.mark.parametrize("fitted_on", FRAMES)
@pytest.mark.parametrize("asked_with", FRAMES)
def test_frames_bring_categories_and_missing_values(fitted_on, asked_with):
    model = TreeRegressor().fit(FRAMES[fitted_on](COLUMNS), Y)
    assert str(model) == "region in {B, D}: 1\nregion in {A, C} or missing: 9"
    new = {"region": ["Z", None, "C", "D"], "age": [None, 1, 2, 3], "sport": [True] * 4}
    assert model.predict(FRAMES[asked_with](new)).tolist() == [1, 9, 9, 1]


def test_numbers_can_be_categories_in_pandas():
    frame = pd.DataFrame({"zone": pd.Categorical([1, 2, 3, 4])}, index=[7, 5, 3, 1])
    model = TreeRegressor().fit(frame, [9, 1, 9, 1])
    assert str(model) == "zone in {2, 4}: 1\nzone in {1, 3}: 9"
    assert model.predict(frame[1:3]).tolist() == [1, 9]


@pytest.mark.parametrize("make", [pl.DataFrame, pd.DataFrame])
def test_a_single_row_may_be_all_missing(make):
    model = TreeRegressor().fit(make(COLUMNS), Y)
    assert model.predict(make({name: [None] for name in COLUMNS})).tolist() == [9]


@pytest.mark.parametrize("estimator", [TreeRegressor(), BaggedTreesRegressor(3)])
def test_other_columns_than_the_fits_are_refused(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)
    frame = pl.DataFrame(COLUMNS)
    estimator.fit(frame, Y)
    for other, message in [
        (frame.select("age", "region", "sport"), "same order"),
        (frame.drop("age"), "now missing"),
        (frame.with_columns(pl.col("age").cast(pl.String)), "'age' held numbers"),
        (frame.with_columns(region=1), "'region' held categories"),
        (frame.with_columns(pl.col("age").cast(pl.Date)), "'age' is Date"),
        (np.zeros((2, 3)), "must be a polars or pandas frame"),
    ]:
        with pytest.raises(ValueError, match=message):
            estimator.predict(other)


def test_rules_nest_and_say_where_missing_values_go():
    model = TreeRegressor()
    assert str(model) == "TreeRegressor()"
    assert str(model.fit([[1], [2]], [3, 3])) == "always: 3"
    assert str(model.fit([[1], [np.nan]], [3, 4])) == "x0 is present: 3\nx0 is missing: 4"
    assert str(model.fit([[1], [2], [4], [np.nan]], [0, 1, 9, 0])).splitlines() == [
        "x0 <= 3 or missing",
        "    x0 <= 1.5 or missing: 0",
        "    x0 > 1.5: 1",
        "x0 > 3: 9",
    ]


def test_stages_are_the_smaller_bags(sample):
    x, y = sample
    stages = list(BaggedTreesRegressor(5, random_state=1).fit(x, y).staged_predict(x))
    assert len(stages) == 5
    for trees, stage in enumerate(stages, 1):
        np.testing.assert_allclose(stage, BaggedTreesRegressor(trees, random_state=1).fit(x, y).predict(x))


def test_out_of_bag_predictions_come_from_the_trees_that_missed_the_row(sample):
    x, y = sample
    bag = BaggedTreesRegressor(20, random_state=0).fit(x, y)
    sums = np.array(list(bag.staged_predict(x))) * np.arange(1, 21)[:, None]
    members = np.diff(sums, axis=0, prepend=0)
    missed = np.abs(members - y) > 1e-9  # an unpruned tree repeats the rows that it drew
    np.testing.assert_array_equal(bag.oob_trees_, missed.sum(axis=0))
    np.testing.assert_allclose(bag.oob_prediction_, members.mean(axis=0, where=missed), atol=1e-12)


def test_rows_never_out_of_bag_are_not_predicted_as_zero():
    bag = BaggedTreesRegressor(3, random_state=0).fit(np.c_[:50], np.full(50, 100))
    never = bag.oob_trees_ == 0
    assert 0 < never.sum() < 50
    np.testing.assert_array_equal(bag.oob_prediction_, np.where(never, np.nan, 100))


def test_repeated_noise_shows_no_skill_when_groups_are_drawn_whole():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(200), 4)
    x, y = rng.random((200, 3))[groups], rng.normal(size=200)[groups]
    bag = BaggedTreesRegressor(random_state=0)
    assert r2_score(y, bag.fit(x, y).oob_prediction_) > 0.9
    assert r2_score(y, bag.fit(x, y, groups=groups.astype(str)).oob_prediction_) < 0


def test_exposure_does_not_change_the_chance_of_being_drawn(sample):
    x, y = sample
    plain, weighted = (BaggedTreesRegressor(random_state=0).fit(x, y, w) for w in (None, np.exp(9 * x[:, 1])))
    np.testing.assert_array_equal(plain.oob_trees_, weighted.oob_trees_)


def test_rows_without_weight_are_left_out(sample):
    x, y = sample
    used = x[:, 2] > 0.3
    weighted = BaggedTreesRegressor(random_state=0).fit(x, y, used)
    dropped = BaggedTreesRegressor(random_state=0).fit(x[used], y[used])
    np.testing.assert_array_equal(weighted.oob_prediction_[used], dropped.oob_prediction_)
    assert np.isnan(weighted.oob_prediction_[~used]).all()


def test_a_pickle_keeps_the_predictions_and_not_the_training_rows(sample):
    x, y = sample
    bag = BaggedTreesRegressor(max_depth=2, random_state=0).fit(x, y)
    stored = pickle.dumps(bag)
    assert y[:2].tobytes() not in stored
    np.testing.assert_array_equal(pickle.loads(stored).oob_prediction_, bag.oob_prediction_)


def test_changing_x_after_the_fit_cannot_give_wrong_out_of_bag_predictions(sample):
    x, y = sample
    bag = BaggedTreesRegressor(5).fit(x, y)
    x[[0, 1]] = x[[1, 0]]
    with pytest.raises(ValueError, match="changed in place"):
        _ = bag.oob_prediction_
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(bag)).predict(x), bag.predict(x))


def test_one_worker_and_two_give_the_same_bytes(sample):
    one, two = (
        BaggedTreesRegressor(n_jobs=n, random_state=0).fit(*sample).predict(sample[0]) for n in (1, 2)
    )
    assert one.tobytes() == two.tobytes()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_estimators": 0}, "n_estimators must be"),
        ({"replace": "no"}, "replace must be"),
        ({"fraction": 0}, "fraction must be a positive"),
        ({"fraction": 2, "replace": False}, "at most 1"),
        ({"family": "poisson"}, "needs y ≥ 0"),
    ],
)
def test_bad_parameters_are_named(sample, parameters, message):
    bag = BaggedTreesRegressor(**parameters)
    with pytest.raises(ValueError, match=message):
        bag.fit(*sample)
    with pytest.raises(NotFittedError):
        _ = bag.oob_prediction_


def test_threads_change_no_byte_on_a_frame_long_enough_to_share_its_columns():
    rng = np.random.default_rng(0)
    rows = 40_000
    frame = pl.DataFrame(
        {
            "a": rng.random(rows),
            "b": rng.integers(9, size=rows),
            "c": rng.choice(["x", "y"], rows),
            "d": rng.random(rows),
        }
    )
    y = rng.normal(frame["a"] + (frame["c"] == "x"))
    one, two = (
        BaggedTreesRegressor(3, max_depth=6, n_jobs=jobs, random_state=0).fit(frame, y) for jobs in (1, 2)
    )
    assert one.predict(frame).tobytes() == two.predict(frame).tobytes()
