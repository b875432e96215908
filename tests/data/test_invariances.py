"""Held-out responses reach no fit, and no unit changes a result: for each family and kind of learner."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from running import run_case
from tables import NO_RIVALS, predictions, study, written_answer

from bagstudy.errors import StudyError

ROWS = 400
SKLEARN_TREES = {
    "normal": {"estimator": "sklearn.tree.DecisionTreeRegressor", "params": {"max_depth": 3}},
    "categorical": {"estimator": "sklearn.tree.DecisionTreeClassifier", "params": {"max_depth": 3}},
}
FAMILIES = ["normal", "poisson", "gamma", "tweedie", "binomial", "categorical"]
KINDS = ["trees and rivals", "search", "estimator"]


def table_of(family):
    rng = np.random.default_rng(0)
    x, age, zone = rng.uniform(size=ROWS), rng.integers(18, 60, ROWS), rng.integers(0, 3, ROWS)
    mean, exposure = np.exp(2 * x + zone / 2 - age / 20), rng.integers(1, 4, ROWS).astype(float)
    y = {
        "normal": rng.normal(mean, 0.5) * exposure,
        "poisson": rng.poisson(mean * exposure / 3),  # rare enough for leaves without a claim
        "gamma": rng.gamma(2 * exposure, mean / 2),
        "categorical": np.array(["a", "b", "c"])[np.digitize(rng.normal(mean, 0.3), [0.5, 1])],
        "tweedie": rng.gamma(2 * rng.poisson(mean * exposure), 0.5),
        "binomial": rng.binomial(1, mean / (1 + mean)),
    }[family]
    columns = {
        "x": x,
        "age": age,
        "zone": np.array(["n", "s", "w"])[zone],
        "year": 2000 + np.arange(ROWS) % 4,
    }
    return pl.DataFrame(columns | {"exposure": exposure, "y": y, "tariff": mean / 2})


def results(table, family, kind, validation):
    data = {"family": family, "response": "y", "features": ["x", "age", "zone"]}
    estimator, rivals = SKLEARN_TREES.get(family, SKLEARN_TREES["normal"]), {}
    if family == "tweedie":
        data["power"] = 1.5
    if family not in ("binomial", "categorical"):
        data["exposure"], rivals = "exposure", {"tariff": {"column": "tariff"}}
    keys = {
        "trees and rivals": {
            "learners": {"small": {"max_depth": 2}, "deep": {"cp": 0.003}},
            "rivals": rivals,
        },
        "search": {"learners": None},
        "estimator": {
            "learners": {"leaves": estimator | {"params": {"min_samples_leaf": 4, "max_depth": 4}}},
            "rivals": NO_RIVALS | {"mine": estimator},
        },
    }[kind]
    case = run_case(
        study(table, data, {"folds": 2} | validation, bagging={"trees": 4, "matched_g": [1]}, **keys)
    )
    assert not case.failures
    return case, predictions(), written_answer()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "validation", [{"holdout": "year = 2003"}, {"time": "year"}], ids=["holdout", "time"]
)
def test_held_out_responses_change_no_fit_and_no_choice(folder, validation, family, kind):
    table = table_of(family)
    other = pl.lit("c") if family == "categorical" else 5 * pl.col("y").reverse()
    other = 1 - pl.col("y") if family == "binomial" else other
    changed = table.with_columns(y=pl.when(year=2003).then(other).otherwise("y"))
    (case, predicted, said), (case_2, predicted_2, said_2) = (
        results(rows, family, kind, validation) for rows in (table, changed)
    )
    assert_frame_equal(predicted, predicted_2, check_exact=True)
    assert case.choices == case_2.choices
    assert said["difference"] != said_2["difference"]


UNITS = [
    *((family, "y") for family in ("normal", "gamma", "tweedie")),  # claims are counted, and have no unit
    *((family, "exposure") for family in FAMILIES[:4]),
    *((family, "x") for family in FAMILIES),
]


@pytest.mark.parametrize("kind", KINDS[:2])  # what another's estimator makes of a unit is its own affair
@pytest.mark.parametrize(("family", "column"), UNITS)
def test_no_unit_changes_a_verdict_or_a_rate(folder, family, column, kind):
    table = table_of(family)
    _, predicted, said = results(table, family, kind, {})
    for factor in (1e8, 1 / 365e6):
        rate = {"y": factor, "exposure": 1 / factor, "x": 1}[column]
        scaled = table.with_columns(pl.col("x", "age") * factor if column == "x" else pl.col(column) * factor)
        _, predicted_2, said_2 = results(scaled.with_columns(pl.col("tariff") * rate), family, kind, {})
        assert_frame_equal(predicted, predicted_2.with_columns(pl.col(pl.Float64) / rate), rel_tol=1e-7)
        for key in ("verdict", "marginal", "best", "single", "bag", "beat_the_bag"):
            assert said[key] == said_2[key]
        for name, gain in said["gain_over_constant"].items():
            assert said_2["gain_over_constant"][name] == pytest.approx(gain, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize(("family", "column"), UNITS)
def test_no_unit_reaches_the_judging_of_an_estimator(folder, family, column):
    """The factor is a small power of two, which scikit-learn's own tree is blind to."""
    table = table_of(family)
    rate = {"y": 64, "exposure": 1 / 64, "x": 1}[column]
    (_, predicted, said), (_, predicted_2, said_2) = (
        results(rows, family, "estimator", {}) for rows in (table, table.with_columns(pl.col(column) * 64))
    )
    assert_frame_equal(predicted, predicted_2.with_columns(pl.col(pl.Float64) / rate), rel_tol=1e-9)
    assert (said["verdict"], said["bag"]) == (said_2["verdict"], said_2["bag"])
    for name, gain in said["gain_over_constant"].items():
        assert said_2["gain_over_constant"][name] == pytest.approx(gain, rel=1e-6, abs=1e-9)


def test_amounts_are_refused_as_counts(folder):
    with pytest.raises(StudyError, match="tweedie"):
        results(table_of("gamma").with_columns(pl.col("y") * 1000), "poisson", "search", {})
