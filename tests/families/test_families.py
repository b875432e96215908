"""The Tweedie and binomial families: their deviances, their distributions, and studies of them."""

import numpy as np
import pytest
from pydantic import ValidationError
from running import LINE, run_case
from sklearn.metrics import log_loss, mean_gamma_deviance, mean_poisson_deviance, mean_tweedie_deviance

from bagstudy.families import FAMILIES, deviances
from bagstudy.families.tweedie import Tweedie
from bagstudy.measures.models import TRUTH
from bagstudy.study.scenarios import Scenario
from bagstudy.study.schema import Data
from bagstudy.tree_settings import Settings

BINOMIAL = FAMILIES["binomial"]


@pytest.mark.parametrize("family", [BINOMIAL, *map(Tweedie, [1.01, 1.3, 1.5, 1.99])], ids=repr)
def test_deviances_are_scikit_learns(family):
    rng = np.random.default_rng(0)
    members, weight, blocks = rng.uniform(0.05, 0.95, (3, 500)), rng.random(500), np.zeros(500, np.int64)
    y, mu = family.draw(members[0], 1, rng), members.mean(axis=0)
    if family.is_probability:
        expected = 2 * log_loss(y, mu, sample_weight=weight)
    else:
        expected = mean_tweedie_deviance(y, mu, sample_weight=weight, power=family.power)
    deviances.add_bag_losses(
        family.loss, members, y, weight, blocks, np.array([3]), bag := np.zeros((2, 1, 1)), np.empty(500)
    )
    (block,) = deviances.by_block(family.loss, y, weight, blocks, mu, 1)
    for total in (weight @ family.deviance(y, mu), block, bag[0, 0, 0]):
        assert total / weight.sum() == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(
    ("power", "limit"), [(1 + 1e-13, mean_poisson_deviance), (2 - 1e-13, mean_gamma_deviance)]
)
def test_tweedies_deviance_stays_precise_at_the_ends_of_its_powers(power, limit):
    y, mu = np.random.default_rng(0).gamma(2, 1, (2, 100))
    assert Tweedie(power).deviance(y, mu).mean() == pytest.approx(limit(y, mu), rel=1e-11)


@pytest.mark.parametrize(
    ("family", "mean", "dispersion"),
    [
        *((BINOMIAL, mean, 1) for mean in (0.02, 0.7)),
        *(
            (Tweedie(p), mean, phi)
            for p in (1.1, 1.5, 1.95)
            for mean, phi in [(0.3, 9), (2, 1), (500, 0.1), (9, 1e-6)]
        ),
    ],
    ids=repr,
)
def test_draws_have_the_stated_mean_variance_and_residual_error(family, mean, dispersion):
    means = np.full(400_000, float(mean))
    y = family.draw(means, dispersion, np.random.default_rng(0))
    for values, expected in [
        (y, mean),
        ((y - mean) ** 2, family.variance(mean, dispersion)),
        (family.deviance(y, means), family.residual_error(means[:1], dispersion)[0]),
    ]:
        assert abs(values.mean() - expected) < 4 * values.std() / len(y) ** 0.5


@pytest.mark.parametrize("power", [1.05, 1.5, 1.95])
@pytest.mark.parametrize("variance", [1e-3, 1.01e-4, 0.99e-4])
def test_the_summed_residual_error_meets_its_series(power, variance):
    series = variance * (1 + power * (3 - power) * variance / 12)
    assert Tweedie(power).residual_error(np.ones(1), variance) == pytest.approx(series, rel=1e-6, abs=0)


def test_certain_outcomes_have_no_residual_error():
    ends = np.array([0.0, 1.0])
    assert BINOMIAL.residual_error(ends, 1).tolist() == BINOMIAL.deviance(ends, ends).tolist() == [0, 0]


def test_a_study_files_power_reaches_the_tree():
    scenario = Scenario(family="tweedie", mean="x", power=1.3)
    data = Data(path="a.csv", family="tweedie", power=1.3, response="y", features=["x"])
    assert {scenario.response_family, data.response_family} == {Tweedie(1.3)} != {Tweedie(1.4)}
    assert Settings(cp=0.1).under(data.response_family) == Settings("tweedie", cp=0.1, power=1.3)
    assert (
        scenario.dispersion,
        Scenario(family="tweedie", mean="x", power=1.3, dispersion=4).dispersion,
    ) == (1, 4)
    assert Scenario(family="normal", mean="x", sd=0).dispersion == 0


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"family": "tweedie"}, "needs power"),
        ({"family": "tweedie", "power": 2}, "less than 2"),
        ({"family": "poisson", "power": 1.5}, "takes no power"),
    ],
)
def test_a_wrong_power_is_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        Scenario(mean="x", **keys)
    with pytest.raises(ValidationError, match=message):
        Data(path="a.csv", response="y", features=["x"], **keys)


def test_only_tweedie_takes_a_dispersion():
    with pytest.raises(ValidationError, match="dispersion belongs to the tweedie family"):
        Scenario(family="binomial", mean="x", dispersion=2)


@pytest.mark.parametrize("features", [{"uniform": [0, 1]}, {"levels": [0, 0.5, 1]}], ids=str)
@pytest.mark.parametrize(
    "scenario",
    [
        {"family": "tweedie", "power": 1.7, "dispersion": 2, "mean": "50 * EXP(2 * x)"},
        {"family": "binomial", "mean": "0.9 * x"},
    ],
    ids=["tweedie", "binomial"],
)
def test_validation_errors_agree_with_exact_generalization_errors(folder, scenario, features):
    study = {
        "features": {"x": features},
        "scenarios": {"one": scenario},
        "validation_size": 3000,
        "replicates": 40,
    }
    case = run_case(LINE | study)
    for model in (TRUTH, case.single(), case.member(), case.bag()):
        difference = case.get(model, "validation_error") - case.get(model, "generalization_error")
        assert abs(difference.value) < 4 * difference.se < 0.04 * case.get(model, "validation_error").value
        assert (model, "share_floored") not in case.measures


def test_a_probability_of_1_or_more_is_capped_and_counted(folder):
    learners = {
        "sure": {
            "estimator": "sklearn.dummy.DummyRegressor",
            "params": {"strategy": "constant", "constant": 1},
        }
    }
    case = run_case(LINE | {"scenarios": {"one": {"family": "binomial", "mean": 0.75}}, "learners": learners})
    assert case.get(case.single(), "share_floored").value == 1
    cap = 1 - 0.001 * 0.25
    expected = -2 * (0.75 * np.log(cap) + 0.25 * np.log(1 - cap))
    assert case.get(case.single(), "generalization_error").value == pytest.approx(expected)
