"""What a study of a table chooses, and what it compares its choice with."""

import numpy as np
import polars as pl
import pytest
from running import estimates, run_case
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import mean_poisson_deviance
from tables import CLAIMS, NO_RIVALS, NUMBERS, PORTFOLIO, noise, study, with_predictions, written_answer

from bagstudy.learners.rivals import splines

PLANE = noise(600).with_columns(y=pl.col("y") + 2 * pl.col("x") + 2 * pl.col("z"))


def estimate(measure="validation_error", **names):
    return (
        estimates("study")
        .filter(measure=measure, **names)
        .select("estimate", "se")
        .row(by_predicate=pl.lit(True))
    )


@pytest.mark.parametrize("validation", [{"repeats": 2}, {"holdout": "x > 0.5"}])
@pytest.mark.parametrize("learners", [None, {"stump": {"max_depth": 1}, "deep": {"max_depth": 5}}])
def test_the_chosen_models_are_rows_of_the_table(folder, learners, validation):
    run_case(study(PLANE, NUMBERS, validation, learners=learners))
    single, bag = (written_answer()[side] for side in ("single", "bag"))
    assert estimate(model="chosen_single") == estimate(model="single", learner=single["learner"])
    names = {key: bag[key] for key in ("learner", "replace", "fraction", "trees")}
    assert estimate(model="chosen_bag") == estimate(model="bagged", **names)
    if "repeats" in validation:
        singles = estimates("study").filter(model="single", measure="validation_error")
        assert estimate(model="chosen_single")[0] == singles["estimate"].min()


def test_the_searchs_picks_are_fitted_again_to_the_same_errors(folder):
    run_case(study(PLANE, NUMBERS, learners=None))
    rows = with_predictions(PLANE)
    for model in ("chosen_single", "chosen_bag"):
        assert estimate(model=model)[0] == pytest.approx(((rows[model] - rows["y"]) ** 2).mean(), rel=1e-9)


@pytest.mark.parametrize(("depths", "edges"), [((1, 2, 3), ["max_depth"]), ((2, 5, 30), [])])
def test_a_pick_at_the_edge_of_the_grid_is_named(folder, depths, edges):
    run_case(study(PLANE, NUMBERS, learners={f"d{depth}": {"max_depth": depth} for depth in depths}))
    assert written_answer()["single"]["at_edge"] == edges


def test_a_tariff_and_an_estimator_are_rivals_and_leave_the_verdict_alone(folder):
    table = PORTFOLIO.with_columns(
        rate=0.1 + (pl.col("age") < 25) * 0.2, y=pl.col("claims") / pl.col("exposure")
    )
    params = {"alpha": 0.01, "solver": "newton-cholesky"}
    rivals = {
        "tariff": {"column": "rate"},
        "mine": {"estimator": "sklearn.linear_model.PoissonRegressor", "params": params},
    }
    data = CLAIMS | {"features": ["age", "power"]}
    run_case(study(table, data))
    alone = written_answer()
    assert set(alone["gain_over_constant"]) == {"constant", "single", "bag"}
    assert not {"glm", "rival"} & set(estimates("study")["model"])
    run_case(study(table, data, rivals=NO_RIVALS | rivals))
    assert all(written_answer()[key] == alone[key] for key in ("verdict", "difference", "single", "bag"))
    rows = with_predictions(table)
    train, test = rows.filter(pl.col("fold") != 1), rows.filter(fold=1)
    model = PoissonRegressor(**params).fit(train["age", "power"], train["y"], train["exposure"])
    assert test["rival:mine"].to_numpy() == pytest.approx(model.predict(test["age", "power"]))
    error = mean_poisson_deviance(table["claims"], table["rate"] * table["exposure"])
    assert estimate(model="rival", learner="tariff")[0] == pytest.approx(error)
    assert set(estimates("study").filter(learner="mine")["model"]) == {"rival"}
    for name in rivals:
        found = set(estimates("study").filter(model="rival", learner=name)["measure"])
        assert {"validation_error_vs_chosen_bag", "gini", "actual_over_expected"} <= found


def test_a_rival_that_clearly_beats_the_bag_is_named(folder):
    run_case(study(PLANE, NUMBERS, rivals=NO_RIVALS | {"glm": True}))
    said = written_answer()
    assert (said["verdict"], said["best"], said["beat_the_bag"]) == ("helps", "glm", ["glm"])


@pytest.mark.parametrize("fault", ["raises", "predicts NaN"])
def test_a_built_in_rival_that_fails_in_one_fold_does_not_cost_the_answer(folder, monkeypatch, fault):
    calls, fit = [], splines.fit

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) != 3:
            return fit(*arguments)
        if fault == "raises":
            raise FloatingPointError("no convergence")
        return lambda x: np.full(len(x), np.nan)

    monkeypatch.setattr(splines, "fit", failing)
    case = run_case(study(PLANE, NUMBERS, rivals={"boosting": False}))
    assert list(case.failures) == ["gam"]
    assert written_answer()["verdict"] == "helps"
    assert set(written_answer()["gain_over_constant"]) == {"constant", "single", "bag", "glm"}


def test_a_wild_value_stops_no_rival(folder):
    table = PORTFOLIO.head(600).with_columns(km=pl.int_range(600) * 37 % 500)
    table[5, "km"] = 99_999_999
    case = run_case(study(table, CLAIMS | {"features": ["age", "km"]}, {"folds": 2}, rivals={}))
    assert not case.failures
    for name in ("glm", "rival:gam", "rival:boosting"):
        assert with_predictions(table)[name].is_between(0.005, 2).all()


def test_the_variance_from_halves_is_that_of_a_simulation_at_their_size(folder):
    """One table's variance is itself random, so the mean of several is compared."""
    keys = {"learners": {"tree": {"max_depth": 3, "min_samples_leaf": 5}}, "bagging": {"trees": 10}}
    tables = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        table = pl.DataFrame(rng.uniform(size=(500, 2)), schema=["x", "z"])
        tables.append(
            run_case(study(table.with_columns(y=3 * pl.col("x") + rng.normal(size=500)), NUMBERS, **keys))
        )
    assert {case.half for case in tables} == {200}
    population = {
        "features": {name: {"uniform": [0, 1]} for name in "xz"},
        "scenarios": {"line": {"family": "normal", "sd": 1, "mean": "3 * x"}},
    }
    simulated = run_case(population | keys | {"train_sizes": [200], "replicates": 300, "infinite_size": 2000})
    single, member, bag = simulated.single(), simulated.member(), simulated.bag()
    for model, measure in [(single, "variance"), (member, "variance"), (bag, "variance"), (member, "rho")]:
        found, truth = [case.get(model, measure).value for case in tables], simulated.get(model, measure)
        se = np.hypot(np.std(found, ddof=1) / len(found) ** 0.5, truth.se)
        assert abs(np.mean(found) - truth.value) < 3 * se < truth.value / 3, (model, measure)
