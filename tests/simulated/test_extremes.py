"""Scenarios at the ends of floating point give a result or a message."""

import numpy as np
import pytest
from running import LINE, run_case, run_steps

from bagstudy.errors import StudyError
from bagstudy.pipeline import layout

LEARNERS = [{"max_depth": 2}, {"estimator": "sklearn.tree.DecisionTreeRegressor"}]


def study(scenario, learner=LEARNERS[0]):
    return LINE | {"scenarios": {"far": scenario}, "learners": {"own": learner}}


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    "scenario", [{"family": "normal", "sd": 1}, {"family": "gamma", "shape": 2}, {"family": "poisson"}]
)
def test_a_vast_mean_is_refused_by_its_key(folder, scenario, learner):
    with pytest.raises(StudyError, match=r"scenarios\.far\.mean: the mean is"):
        run_case(study(scenario | {"mean": "1e70 * x"}, learner))


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    "scenario",
    [
        {"family": "gamma", "shape": 1e300, "mean": "1 + x"},
        {"family": "normal", "sd": 1e59, "mean": "1e59 * x"},
    ],
)
def test_the_largest_values_that_are_allowed_give_finite_errors(folder, scenario, learner):
    case = run_case(study(scenario, learner))
    errors = [case.get(model, "excess_error") for model in (case.single(), case.bag())]
    assert np.isfinite([(error.value, error.se) for error in errors]).all()


@pytest.mark.parametrize(
    "scenario",
    [{"family": "gamma", "shape": 1e-300, "mean": "1 + x"}, {"family": "poisson", "mean": "1e-200 * x"}],
)
def test_responses_too_small_to_be_squared_are_refused(folder, scenario):
    with pytest.raises(StudyError):
        run_case(study(scenario))


def test_a_tiny_gamma_shape_gives_a_report(folder):
    """Most draws are below 1e-100, so a leaf's deviance is truly vast. Squared errors stay finite."""
    scenario = {"family": "gamma", "shape": 0.001, "mean": "1 + x"}
    (case,) = run_steps({"study": study(scenario)}, report=True)["study"]
    assert 0 < case.get(case.bag(), "variance").value < 1e4
    assert layout.REPORT.exists()
