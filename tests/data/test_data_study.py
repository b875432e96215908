import re

import numpy as np
import polars as pl
import pytest
from running import plan, run_case, run_steps, write_study
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.metrics import mean_poisson_deviance
from sklearn.tree import DecisionTreeClassifier
from tables import CLAIMS, NO_RIVALS, NUMBERS, PORTFOLIO, noise, study, with_predictions

from bagstudy.averaging import growing_bag
from bagstudy.errors import StudyError
from bagstudy.learners.indicators import Indicators
from bagstudy.measures.answer import answer
from bagstudy.measures.balance import gini
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT, Model
from bagstudy.pipeline import layout
from bagstudy.sources.samples import Sample


def test_errors_and_their_standard_errors_follow_from_the_predictions(folder):
    table = PORTFOLIO.with_columns(household=pl.int_range(pl.len()) // 8)
    case = run_case(study(table, CLAIMS, validation={"group": "household"}))
    rows = with_predictions(table)
    assert rows.group_by("household").agg(pl.n_unique("fold"))["fold"].max() == 1

    def deviances(column):
        parts = rows.partition_by("household")
        return np.array(
            [mean_poisson_deviance(part["claims"], part[column] * part["exposure"]) for part in parts]
        )

    single, bag = deviances("single:tree"), deviances("bagged:tree:with:1")
    assert case.get(case.single(), "validation_error").value == pytest.approx(single.mean())
    gain = case.get(case.bag(), "validation_error_vs_single")
    assert (gain.value, gain.se) == pytest.approx(
        ((bag - single).mean(), (bag - single).std(ddof=1) / 500**0.5)
    )
    assert case.get(CHOSEN_BAG, "actual_over_expected").value == pytest.approx(
        rows["claims"].sum() / rows["chosen_bag"].dot(rows["exposure"])
    )


def test_baselines_and_estimators_get_weights_and_encoded_categories(folder):
    learners = {
        "line": {
            "estimator": "sklearn.linear_model.PoissonRegressor",
            "params": {"alpha": 0.01, "solver": "newton-cholesky"},
        }
    }
    run_case(
        study(
            PORTFOLIO,
            CLAIMS,
            learners=learners,
            validation={"holdout": "fuel = 'diesel'"},
            bagging={"trees": 2},
            rivals=NO_RIVALS | {"glm": True},
        )
    )
    rows = with_predictions(PORTFOLIO)
    x, held = (
        PORTFOLIO.select(CLAIMS["features"]).to_dummies("region").to_numpy(),
        (rows["fuel"] == "diesel").to_numpy(),
    )
    train, test = rows.filter(~held), rows.filter(held)
    assert train["glm"].is_null().all()
    assert test["constant"].to_numpy() == pytest.approx(train["claims"].sum() / train["exposure"].sum())
    for column, alpha, tolerance in (
        ("single:line", 0.01, 1e-6),
        ("glm", 1e-8, 0.03),
    ):  # the GLM has a slight ridge
        model = PoissonRegressor(alpha=alpha, solver="newton-cholesky").fit(
            x[~held], train["claims"] / train["exposure"], train["exposure"]
        )
        assert test[column].to_numpy() == pytest.approx(model.predict(x[held]), rel=tolerance)


def test_levels_and_missing_numbers_get_indicators():
    x = np.array([[1.0, 2], [np.nan, 0], [3, np.nan]])
    expected = [[1, 0, 0, 0, 1], [2, 1, 1, 0, 0], [3, 0, 0, 0, 0]]
    assert Indicators(x, np.array([0, 3]), fill=True).encode(x).tolist() == expected


def test_an_estimator_that_takes_no_weights_is_refused_where_there_is_exposure(folder):
    knn = study(PORTFOLIO, CLAIMS, learners={"knn": {"estimator": "sklearn.neighbors.KNeighborsRegressor"}})
    with pytest.raises(StudyError, match=r"learners\.knn\.estimator: .* cannot take the exposure as weights"):
        plan(write_study("knn", knn))


def test_missing_numbers_are_filled_for_an_estimator_that_takes_none(folder):
    table = noise(200).with_columns(x=pl.when(pl.col("z") < 1).then("x"), y=pl.col("y") + pl.col("x"))
    run_case(study(table, NUMBERS, learners={"line": {"estimator": "sklearn.linear_model.LinearRegression"}}))
    rows = with_predictions(table)
    x = rows.select(pl.col("x").fill_null(0), "z", gap=pl.col("x").is_null()).to_numpy()
    held = (rows["fold"] == 1).to_numpy()
    assert rows.filter(held)["single:line"].to_numpy() == pytest.approx(
        LinearRegression().fit(x[~held], rows.filter(~held)["y"]).predict(x[held])
    )


@pytest.mark.parametrize("seed", range(3))
def test_pure_noise_shows_no_gain(folder, seed):
    learners = {"stump": {"max_depth": 1}, "deep": {}}
    case = run_case(
        study(noise(500, seed), NUMBERS, learners=learners, bagging={"trees": 20, "matched_g": [1, 9]})
    )
    assert (answer(case).verdict.word, answer(case).enough) == ("unclear", None)


def test_a_smooth_signal_shows_a_gain(folder):
    table = noise(1500).with_columns(y=pl.col("y") + 2 * pl.col("x") + 2 * pl.col("z"))
    case = run_case(
        study(
            table,
            NUMBERS,
            learners={"stump": {"max_depth": 1}, "deep": {"max_depth": 6}},
            bagging={"trees": 30},
        )
    )
    assert answer(case).verdict.word == "helps"
    assert {choice.model.learner for choice in case.choices} == {"deep"}
    assert case.get(CHOSEN_BAG, "variance").value < case.get(CHOSEN_SINGLE, "variance").value


def test_held_out_responses_have_no_say_in_any_prediction_or_choice(folder):
    table = noise(400).with_columns(y=pl.col("y") + pl.col("x"))
    keys = {
        "learners": {f"d{d}": {"max_depth": d} for d in (1, 2, 3, 4)},
        "validation": {"holdout": "z > 0"},
        "bagging": {"trees": 5, "matched_g": [1, 4]},
    }
    results = []
    for rows in (table, table.with_columns(y=pl.when(pl.col("z") > 0).then(-5 * pl.col("y")).otherwise("y"))):
        case = run_case(study(rows, NUMBERS, **keys))
        results.append((case.choices, pl.read_parquet("results/study/predictions.parquet").rows()))
    assert results[0] == results[1]


@pytest.mark.parametrize(("group", "leaks"), [("id", False), (["x", "z"], False), ([], True)])
def test_repeated_noise_shows_no_skill_once_its_groups_are_named(folder, group, leaks):
    table = pl.concat([noise(150).with_row_index("id")] * 4)
    case = run_case(
        study(table, NUMBERS, learners={"deep": {}}, validation={"group": group, "copies": "apart"})
    )
    constant = case.get(CONSTANT, "validation_error").value
    for measure in ("validation_error", "out_of_bag_error"):
        assert (case.get(case.bag(), measure).value < constant) == leaks


def test_rows_never_out_of_bag_are_counted_and_not_predicted_as_zero(folder):
    case = run_case(study(noise(50).with_columns(y=pl.lit(100.0)), NUMBERS, bagging={"trees": 3}))
    assert case.get(case.bag(), "out_of_bag_error").value == pytest.approx(0, abs=1e-20)
    never, trees = (case.get(case.bag(), name) for name in ("share_never_out_of_bag", "out_of_bag_trees"))
    out = (1 - 1 / 40) ** 40
    assert abs(never.value - (1 - out) ** 3) < 4 * never.se
    assert abs(trees.value - 3 * out / (1 - (1 - out) ** 3)) < 4 * trees.se


def test_a_portfolio_with_one_claim_gives_finite_errors(folder):
    table = PORTFOLIO.head(60).with_columns(claims=(pl.int_range(60) == 7).cast(pl.Int64))
    case = run_steps({"study": study(table, CLAIMS, rivals={})}, report=True)["study"][0]
    assert all(np.isfinite(e.value) for (_, name), e in case.measures.items() if name.endswith("_error"))
    assert "were zero or less" in layout.REPORT.read_text(encoding="utf-8")


def test_severity_is_cost_per_claim(folder):
    rng = np.random.default_rng(2)
    table = PORTFOLIO.with_columns(cost=pl.Series(rng.gamma(2, 500, 4000)) * pl.col("claims"))
    case = run_case(study(table, CLAIMS | {"family": "gamma", "response": "cost", "exposure": "claims"}))
    assert case.counts.without_exposure == (table["claims"] == 0).sum()
    assert case.mean == pytest.approx(table["cost"].sum() / table["claims"].sum())


def test_classes_are_voted_on_by_scikit_learns_trees(folder):
    table = noise(600).with_columns(
        y=pl.when(pl.col("x") + pl.col("y") / 2 > 0.3).then(pl.lit("high")).otherwise(pl.lit("low"))
    )
    case = run_steps(
        {"study": study(table, NUMBERS | {"family": "categorical"}, learners={"tree": {"max_depth": 1}})},
        report=True,
    )["study"][0]
    rows = with_predictions(table)
    train, test = rows.filter(pl.col("fold") != 1), rows.filter(fold=1)
    expected = DecisionTreeClassifier(max_depth=1).fit(train["x", "z"], train["y"]).predict(test["x", "z"])
    assert test["single:tree"].to_list() == expected.tolist()
    assert case.get(case.bag(), "validation_error").value == pytest.approx(
        (rows["bagged:tree:with:1"] != rows["y"]).mean()
    )
    assert case.get(Model(None, "constant"), "validation_error").value == pytest.approx(
        (rows["y"] == "high").mean()
    )


def test_a_vote_is_the_majority_and_not_the_mean():
    members = np.array([[0.0, 2], [2, 1], [2, 0]])
    counted = np.array([[1, 1], [1, 1], [1, 0]], bool)
    ((bag, behind),) = growing_bag(members, counted, [3], np.array([0.5, 0.3, 0.2]))
    assert (bag.tolist(), behind.tolist()) == ([2, 1], [3, 2])


def test_folds_are_stratified():
    sample = Sample(
        np.zeros((4000, 1)),
        PORTFOLIO["claims"].to_numpy() / PORTFOLIO["exposure"].to_numpy(),
        PORTFOLIO["exposure"].to_numpy(),
    )
    fold = sample.deal(5, np.random.default_rng(0))
    assert np.ptp(np.bincount(fold)) == 0
    assert np.ptp(np.bincount(fold, PORTFOLIO["claims"] > 0)) <= 1


def test_the_gini_and_its_standard_error():
    rng = np.random.default_rng(3)
    predicted, w = rng.integers(0, 9, 300).astype(float), rng.uniform(0.2, 1, 300)
    y = rng.poisson((1 + predicted) * w) / w

    def by_pairs(keep):
        p, weight, response = predicted[keep], w[keep], (w * y)[keep]
        return response @ np.sign(p[:, None] - p) @ weight / response.sum() / weight.sum()

    found = gini(Sample(np.zeros((300, 1)), y, w, blocks=np.arange(300)), predicted)
    assert found.value == pytest.approx(by_pairs(slice(None)))
    assert found.se == pytest.approx(
        np.std([by_pairs(np.arange(300) != i) for i in range(300)]) * 299**0.5, rel=0.03
    )


def test_the_report_gives_no_single_row_away(folder):
    table = PORTFOLIO.with_columns(policy=pl.format("POL{}", pl.int_range(4000)))
    table[0, "region"], table[0, "claims"], table[0, "age"] = "Secret Lane", 40, 987654
    run_steps({"study": study(table, CLAIMS, validation={"group": "policy"})}, report=True)
    for path in [layout.REPORT, *layout.FIGURES.glob("*.csv")]:
        assert not re.search(r"Secret Lane|POL\d|(?<![\d.])987,?654", path.read_text(encoding="utf-8")), path
