"""The estimators read a column by what it holds, or refuse it."""

import datetime
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.pipeline import make_pipeline

from bagstudy import BaggedTreesRegressor, TreeRegressor
from bagstudy.encoding import Column, Encoding

each_estimator = pytest.mark.parametrize("estimator", [TreeRegressor, BaggedTreesRegressor])
without_name_warnings = pytest.mark.filterwarnings("ignore:X (does not have valid|has) feature names")
CONTAINERS = {
    "pandas": lambda cells: pd.DataFrame({"a": pd.Series(cells, dtype=object)}),
    "polars": lambda cells: pl.DataFrame([pl.Series("a", cells, pl.Object)]),
    "array": lambda cells: np.array(cells, object)[:, None],
    "list": lambda cells: [[cell] for cell in cells],
}
each_container = pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)


def category(values, dtype=None):
    return pd.DataFrame({"a": pd.Categorical(pd.Series(values, dtype=dtype))})


@pytest.fixture
def book():
    """The response is 4 above an age of 50, plus 2 in the zone b. `noise` has no effect."""
    rng = np.random.default_rng(0)
    columns = {
        "age": rng.uniform(20, 80, 300),
        "zone": rng.choice(list("abc"), 300),
        "noise": rng.random(300),
    }
    return columns, 4.0 * (columns["age"] > 50) + 2 * (columns["zone"] == "b")


@each_container
@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, Decimal("NaN")], ids=repr)
@pytest.mark.parametrize(
    "numbers",
    [
        [0, 1, 3, 10],
        [Decimal(0), Decimal(1), Decimal("3.0"), Decimal(10)],
        [np.False_, True, Fraction(3), np.float32(10)],
    ],
    ids=["int", "Decimal", "mixed"],
)
def test_objects_that_are_numbers_are_numbers(container, numbers, missing):
    model = TreeRegressor().fit(container([*numbers, missing]), [0, 0, 5, 5, 9])
    assert model.categories_ == [None]
    assert model.predict(container([Decimal("1.9"), 2.1, 99, missing])).tolist() == [0, 5, 5, 9]


@each_container
@pytest.mark.parametrize("cells", [[1.5, "n/a"], ["a"] * 200 + [1.5], [datetime.date(2020, 1, 1)] * 2])
def test_dates_and_numbers_among_text_are_refused(container, cells):
    with pytest.raises(ValueError, match="convert it to numbers or to text"):
        TreeRegressor().fit(container(cells), np.arange(len(cells)))


def test_text_where_numbers_were_is_refused():
    model = TreeRegressor().fit(CONTAINERS["pandas"]([1, 2]), [0, 1])
    with pytest.raises(ValueError, match="'a' held numbers in the fit, but now holds 'two'"):
        model.predict(CONTAINERS["pandas"]([1, "two"]))


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_an_imputer_before_the_tree_changes_nothing_on_a_complete_table(book, output):
    frame, y = pd.DataFrame(book[0]), book[1]
    imputer = SimpleImputer(strategy="most_frequent").set_output(transform=output)
    piped, alone = make_pipeline(imputer, TreeRegressor()), TreeRegressor()
    np.testing.assert_array_equal(
        piped.fit(frame[:200], y[:200]).predict(frame), alone.fit(frame[:200], y[:200]).predict(frame)
    )
    assert piped[-1].categories_ == [None, ["a", "b", "c"], None]


@each_estimator
@without_name_warnings
@pytest.mark.parametrize("names", [[0, 1, 2], [7, 3, 5], [0.5, 1.5, 2.5]])
def test_columns_whose_names_are_not_text_are_checked_too(estimator, names):
    x = np.random.default_rng(0).random((30, 3))
    frame = pd.DataFrame(x, columns=names)
    model = pickle.loads(pickle.dumps(estimator().fit(frame, x[:, 0])))
    np.testing.assert_array_equal(model.predict(frame), model.predict(x))
    for other in frame[names[::-1]], frame.set_axis([9, 8, 7], axis=1), frame.set_axis(list("abc"), axis=1):
        with pytest.raises(ValueError, match="columns in the same order"):
            model.predict(other)
    model.fit(x, x[:, 0]).predict(frame[names[::-1]])  # a fit on an array forgets the names


def test_rules_name_a_numbered_column_by_its_number():
    assert str(TreeRegressor().fit(pd.DataFrame({7: [0, 1]}), [0, 1])) == "x7 <= 0.5: 0\nx7 > 0.5: 1"


ASKED_AS = [
    category,
    CONTAINERS["pandas"],
    lambda v: pd.DataFrame({"a": v}),
    lambda v: pl.DataFrame({"a": v}),
]


@pytest.mark.parametrize("ask", ASKED_AS)
@pytest.mark.parametrize(
    ("numbers", "texts"),
    [
        ([10, 20], ["10", "20"]),
        ([10.0, 20.0], ["10", "20"]),
        ([0.5, 1.5], ["0.5", "1.5"]),
        ([False, True], ["false", "true"]),
    ],
)
def test_levels_of_another_type_are_refused(ask, numbers, texts):
    for fitted, asked in [(numbers, texts), (texts, numbers)]:
        with pytest.raises(ValueError, match="'a' held categories such as"):
            TreeRegressor().fit(category(fitted), [1, 9]).predict(ask(asked))


@pytest.mark.parametrize("ask", ASKED_AS)
@pytest.mark.parametrize(
    ("fitted", "asked"),
    [
        (category([10, 20, 20]), [10.0, 20.0, 30.0]),
        (category([10.0, 20.0, 20.0]), [10, 20, 30]),
        (category([False, True, True]), [0, 1, 2]),
        (category([0, 1, 1]), [False, True, True]),
        (category([0.1, 0.7, 0.7], "float32"), [0.1, 0.7, 0.3]),
        (category([0.1, 0.7, 0.7]), [Decimal("0.1"), Decimal("0.7"), Decimal("0.3")]),
    ],
)
def test_numeric_levels_are_matched_by_value(ask, fitted, asked):
    assert TreeRegressor().fit(fitted, [1, 9, 9]).predict(ask(asked)).tolist() == [1, 9, 9]


def test_a_level_spelt_like_another_is_refused_among_mixed_levels():
    with pytest.raises(ValueError, match=r"such as 10 in the fit, but now holds '10'"):
        TreeRegressor().fit(category([10, "other"]), [1, 9]).predict(category(["10"]))


@each_estimator
@pytest.mark.parametrize(
    ("parameters", "arguments"),
    [
        ({}, {"y": [-1, 2]}),
        ({}, {"y": [np.nan, 2]}),
        ({}, {"y": [1, 2], "sample_weight": [1, -1]}),
        ({}, {"y": [1, 2], "sample_weight": [1]}),
        ({"random_state": -1}, {"y": [1, 2]}),
    ],
)
def test_a_refused_fit_leaves_the_estimator_as_it_was(book, estimator, parameters, arguments):
    frame, other = pl.DataFrame(book[0]), pl.DataFrame({"zone": ["b", "z"]})
    fitted = estimator(family="poisson").fit(frame, book[1]).set_params(**parameters)
    unfitted, before = estimator(family="poisson", **parameters), fitted.predict(frame)
    for model in (fitted, unfitted):
        with pytest.raises(ValueError, match=r"y|sample_weight|random_state"):
            model.fit(other, **arguments)
    np.testing.assert_array_equal(fitted.predict(frame), before)
    assert not hasattr(unfitted, "n_features_in_")
    with pytest.raises(NotFittedError):
        unfitted.predict(frame)


FRAMES = {
    "polars text": pl.DataFrame,
    "polars categorical": lambda columns: pl.DataFrame(columns).cast({"zone": pl.Categorical}),
    "polars enum": lambda columns: pl.DataFrame(columns).cast({"zone": pl.Enum(list("cba"))}),
    "pandas text": pd.DataFrame,
    "pandas categorical": lambda columns: pd.DataFrame(columns).astype({"zone": "category"}),
}


@without_name_warnings
@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_permutation_importance_finds_each_features_share_of_the_variance(book, make):
    columns, y = book
    frame = make(columns)
    found = permutation_importance(TreeRegressor().fit(frame, y), frame, y, n_repeats=30, random_state=0)
    effects = [4.0 * (columns["age"] > 50), 2.0 * (columns["zone"] == "b"), np.zeros(1)]
    assert found.importances_mean == pytest.approx([2 * e.var() / y.var() for e in effects], rel=0.05)


@without_name_warnings
@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_partial_dependence_finds_the_true_effects(book, make):
    frame = make(book[0])
    model = TreeRegressor().fit(frame, book[1])
    x = frame.to_numpy() if isinstance(frame, pl.DataFrame) else frame  # scikit-learn cannot copy polars
    zone = partial_dependence(model, x, [1], categorical_features=[1])
    assert zone.grid_values[0].tolist() == ["a", "b", "c"]
    assert zone.average[0] - zone.average[0, 0] == pytest.approx([0, 2, 0])
    age = partial_dependence(model, x, [0], grid_resolution=2)
    assert np.diff(age.average[0]) == pytest.approx([4])


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("kind", ["text", "categorical", "enum", "pandas text", "pandas categorical"])
def test_a_level_gets_its_own_code_however_the_frame_numbers_it(kind, gaps):
    others = pl.Series([f"other {i}" for i in range(500)], dtype=pl.Categorical)  # they share polars' numbers
    cells = ["new", "c", None if gaps else "a", "a", "c"]
    frame = {
        "text": lambda: pl.DataFrame({"x": cells}),
        "categorical": lambda: others.extend(pl.Series(cells, dtype=pl.Categorical)).tail(5).to_frame("x"),
        "enum": lambda: pl.DataFrame({"x": pl.Series(cells, dtype=pl.Enum(["unused", "c", "new", "a"]))}),
        "pandas text": lambda: pd.DataFrame({"x": pd.Series(cells, dtype="string")}),
        "pandas categorical": lambda: pd.DataFrame({"x": pd.Categorical(cells, ["unused", "c", "new", "a"])}),
    }[kind]()
    codes = Encoding([Column("x", ["a", "b", "c"])]).encode(frame)
    np.testing.assert_array_equal(codes[:, 0], [3, 2, np.nan if gaps else 0, 0, 2])
