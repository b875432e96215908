"""Other people's estimators as the learners of a study."""

import numpy as np
import polars as pl
import pytest
from running import LINE, plan, run_case, write_study
from sklearn.linear_model import PoissonRegressor, Ridge
from sklearn.preprocessing import StandardScaler
from tables import CLAIMS, NUMBERS, PORTFOLIO, noise, predictions, study, with_predictions

from bagstudy.errors import StudyError
from bagstudy.learners.building import build
from bagstudy.learners.estimator_traits import limit_threads

TABLE = PORTFOLIO.head(1500).with_columns(rate=pl.col("claims") / pl.col("exposure"))
DATA, HOLDOUT = CLAIMS | {"features": ["age", "power"]}, {"holdout": "fuel = 'diesel'", "folds": 2}
LIGHTGBM = {"estimator": "lightgbm.LGBMRegressor"}


def pipeline(last):
    steps = [["scale", {"estimator": "sklearn.preprocessing.StandardScaler"}], ["model", last]]
    return {"estimator": "sklearn.pipeline.Pipeline", "params": {"steps": steps}}


def sides(learner):
    """The training rows' features, rates and exposures, and the held-out rows' features and predictions."""
    run_case(study(TABLE, DATA, HOLDOUT, learners={"own": learner}, bagging={"trees": 2}))
    train, test = (with_predictions(TABLE).filter(fuel=fuel) for fuel in ("petrol", "diesel"))
    x, new = (rows["age", "power"].to_numpy() for rows in (train, test))
    return x, train["rate"].to_numpy(), train["exposure"].to_numpy(), new, test["single:own"].to_numpy()


def test_every_step_of_a_pipeline_gets_the_exposure(folder):
    params = {"alpha": 0.1, "solver": "newton-cholesky"}
    x, y, w, new, found = sides(
        pipeline({"estimator": "sklearn.linear_model.PoissonRegressor", "params": params})
    )
    scaler = StandardScaler().fit(x, sample_weight=w)
    model = PoissonRegressor(**params).fit(scaler.transform(x), y, w)
    assert found == pytest.approx(model.predict(scaler.transform(new)), rel=1e-9)


@pytest.mark.parametrize("scoring", [None, "neg_mean_squared_error"])
@pytest.mark.parametrize("piped", [False, True])
def test_a_search_fits_with_the_exposure(folder, piped, scoring):
    ridge = {"estimator": "sklearn.linear_model.Ridge"}
    grid = {"model__alpha" if piped else "alpha": [100, 1e12]}
    params = {
        "estimator": pipeline(ridge) if piped else ridge,
        "param_grid": grid,
        "scoring": scoring,
        "cv": 3,
    }
    x, y, w, new, found = sides({"estimator": "sklearn.model_selection.GridSearchCV", "params": params})
    scale = StandardScaler(with_std=piped).fit(x, sample_weight=w).transform
    assert found == pytest.approx(Ridge(100).fit(scale(x), y, w).predict(scale(new)), rel=1e-6)


def test_an_estimator_that_edits_its_input_spoils_no_other_fit(folder):
    results = []
    for name in ("Tidy", "Messy"):
        run_case(study(noise(100), NUMBERS, learners={"own": {"estimator": f"known_learners.{name}"}}))
        results.append(predictions())
    assert results[0].equals(results[1])


def test_an_estimator_that_stops_early_is_bagged_fairly(folder):
    """On noise it stops at once, unless copies of its training rows stand among those that it sets aside."""
    params = {"early_stopping": True, "max_iter": 60, "min_samples_leaf": 2, "n_iter_no_change": 2}
    learner = {"estimator": "sklearn.ensemble.HistGradientBoostingRegressor", "params": params}
    table = noise(900).with_columns(held=pl.int_range(900) < 400)
    keys = {"learners": {"own": learner}, "bagging": {"trees": 4}}
    case = run_case(study(table, NUMBERS, {"holdout": "held", "folds": 2}, **keys))
    single, member = (case.get(model, "validation_error").value for model in (case.single(), case.member()))
    assert member < 1.1 * single


def test_one_that_tunes_itself_without_weights_is_refused_with_the_remedy(folder):
    knn = {"estimator": "sklearn.neighbors.KNeighborsRegressor"}
    params = {"estimator": knn, "param_grid": {"n_neighbors": [1, 9]}}
    tuned = LINE | {
        "learners": {"own": {"estimator": "sklearn.model_selection.GridSearchCV", "params": params}}
    }
    with pytest.raises(StudyError, match="replace: false"):
        plan(write_study("own", tuned))
    halves = {"bagging": {"resamples": [{"replace": False, "fraction": 0.5}]}}
    assert len(plan(write_study("own", tuned | halves)).owner) == 1


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(("asked", "used"), [(None, 3), (-1, 3), (1, 1)])
def test_lightgbm_takes_the_jobs_threads(asked, used, piped):
    spec = LIGHTGBM | {"params": {"n_jobs": asked, "n_estimators": 1, "verbose": -1}}
    spec = pipeline(spec) if piped else spec
    limit_threads(estimator := build(spec["estimator"], spec["params"], "own"), 3)
    fitted = estimator.fit(noise(50).to_numpy(), np.arange(50))
    assert (fitted[-1] if piped else fitted).booster_.params["num_threads"] == used


def test_lightgbm_in_a_study_has_one_thread(folder, monkeypatch):
    import lightgbm.sklearn

    threads, train = set(), lightgbm.sklearn.train
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(
        lightgbm.sklearn,
        "train",
        lambda **given: threads.add(given["params"]["num_threads"]) or train(**given),
    )
    params = {"objective": "poisson", "n_estimators": 3, "verbose": -1, "max_bin": 15}
    run_case(
        study(TABLE, DATA, HOLDOUT, learners={"own": LIGHTGBM | {"params": params}}, bagging={"trees": 2})
    )
    assert threads == {1}


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (LIGHTGBM | {"params": {"num_leafs": 7}}, "num_leafs: .* no such parameter.*'num_leaves'"),
        (LIGHTGBM | {"params": {"verbose": -1, "max_bins_": 7}}, "max_bins_: .* no such parameter"),
        (pipeline(LIGHTGBM | {"params": {"num_leafs": 7}}), r"steps\[2\]\[2\]\.params\.num_leafs: "),
        # This one fails when scikit-learn's private `_validate_params` changes.
        ({"estimator": "sklearn.linear_model.Ridge", "params": {"alpha": -1}}, "'alpha' parameter of Ridge"),
    ],
)
def test_a_wrong_parameter_is_refused_before_any_job(folder, learner, message):
    build(LIGHTGBM["estimator"], {"verbose": -1}, "other").fit(
        noise(50).to_numpy(), np.arange(50)
    )  # silences it
    with pytest.raises(StudyError, match=message):
        plan(write_study("own", LINE | {"learners": {"own": learner}}))
