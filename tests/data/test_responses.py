"""Pure premiums, probabilities and two classes, from the table to the saved model."""

import numpy as np
import polars as pl
import pytest
from running import run_case, run_steps
from sklearn.metrics import log_loss, mean_tweedie_deviance, roc_auc_score
from tables import CLAIMS, NUMBERS, PORTFOLIO, noise, study, with_predictions

from bagstudy import load
from bagstudy.errors import StudyError
from bagstudy.measures.answer import answer
from bagstudy.measures.models import CHOSEN_BAG
from bagstudy.pipeline import layout
from bagstudy.report import advice

BINOMIAL = NUMBERS | {"family": "binomial"}


def lapses(threshold=1.0, slope=1.0):
    is_lapse = pl.col("y") + slope * pl.col("x") > threshold
    return noise(2000).with_columns(y=pl.when(is_lapse).then(pl.lit("lapsed")).otherwise(pl.lit("stayed")))


def case_and_model(settings):
    return run_steps({"study": settings}, rules=["fit_model"])["study"][0], load(layout.model("study"))


def test_a_pure_premium_has_scikit_learns_deviance(folder):
    costs = np.random.default_rng(0).gamma(2, 500, len(PORTFOLIO))
    table = PORTFOLIO.with_columns(cost=pl.col("claims") * costs)
    data = CLAIMS | {"family": "tweedie", "power": 1.6, "response": "cost"}
    case, model = case_and_model(study(table, data))
    rows = with_predictions(table)
    rate, exposure = rows["cost"] / rows["exposure"], rows["exposure"]
    theirs = mean_tweedie_deviance(rate, rows["chosen_bag"], sample_weight=exposure, power=1.6)
    assert case.get(CHOSEN_BAG, "validation_error").value == pytest.approx(theirs * exposure.mean())
    assert model.predict(table) @ exposure.to_numpy() == pytest.approx(table["cost"].sum(), rel=0.03)


@pytest.mark.parametrize(("keys", "event"), [({}, "stayed"), ({"event": "lapsed"}, "lapsed")])
def test_probabilities_have_scikit_learns_deviance_and_auc(folder, keys, event):
    case, model = case_and_model(study(table := lapses(), BINOMIAL | keys))
    events, predicted = table["y"] == event, with_predictions(table)["chosen_bag"]
    assert case.event == event
    assert case.get(CHOSEN_BAG, "validation_error").value == pytest.approx(2 * log_loss(events, predicted))
    assert case.get(CHOSEN_BAG, "auc").value == pytest.approx(roc_auc_score(events, predicted), abs=1e-4)
    saved = model.predict(table)
    assert 0 < saved.min() < saved.max() < 1
    assert saved.mean() == pytest.approx(events.mean(), abs=0.01)


def test_an_event_that_the_response_lacks_is_refused(folder):
    with pytest.raises(StudyError, match=r"(?s)data\.event.*lapsed"):
        run_case(study(lapses(), BINOMIAL | {"event": "gone"}))


def test_successes_in_trials_give_a_probability_and_cannot_exceed_the_trials(folder):
    chance = np.where(noise(1000)["x"] > 0, 0.6, 0.2)
    table = noise(1000).with_columns(y=np.random.default_rng(0).binomial(20, chance), trials=20)
    data, stump = BINOMIAL | {"exposure": "trials"}, {"stump": {"max_depth": 1}}
    _, model = case_and_model(study(table, data, learners=stump))
    assert np.median(np.abs(model.predict(table) - chance)) < 0.015
    with pytest.raises(StudyError, match="trials"):
        run_case(study(table.with_columns(trials=10), data))


def test_two_classes_vote_and_the_saved_model_names_them(folder):
    case, model = case_and_model(study(table := lapses(0, slope=5), NUMBERS | {"family": "categorical"}))
    assert case.learners[0].compiled
    wrong = (with_predictions(table)["chosen_bag"].cast(pl.String) != table["y"]).mean()
    assert case.get(CHOSEN_BAG, "validation_error").value == pytest.approx(wrong)
    assert wrong < 0.1
    assert list(model.predict(pl.DataFrame({"x": [2.0, -2.0], "z": 0.0}))) == ["lapsed", "stayed"]


def test_models_that_predict_one_class_point_to_the_binomial_family(folder):
    case = run_case(study(lapses(1.5, slope=0.2), NUMBERS | {"family": "categorical"}))
    text = " ".join(advice.recommendation(case, answer(case)))
    assert "one class, “stayed”" in text
    assert "family: binomial" in text


def test_a_constant_that_loses_to_a_constant_is_explained(folder):
    settings = study(lapses(0.3, slope=0).head(400), NUMBERS | {"family": "categorical"})
    case = run_case({key: value for key, value in settings.items() if key != "learners"})
    found = answer(case)
    assert min(found.of(name).gain.value for name in ("bag", "single")) < 0
    assert "from an allowance for the luck of choosing" in advice.parts(case, found)["What bagging adds"]
