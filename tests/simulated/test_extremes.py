"""Scenarios at the ends of floating point give a result or a message."""

import numpy as np
import pytest
from running import LINE, run_case

from bagstudy.errors import StudyError


@pytest.mark.parametrize(
    "learner", [{"max_depth": 2}, {}, {"estimator": "sklearn.tree.DecisionTreeRegressor"}]
)
@pytest.mark.parametrize(
    "scenario",
    [
        {"family": "gamma", "shape": 0.001, "mean": "1 + x"},
        {"family": "gamma", "shape": 1e-300, "mean": "1 + x"},
        {"family": "gamma", "shape": 1e300, "mean": "1 + x"},
        {"family": "gamma", "shape": 2, "mean": "1e70 * (1 + x)"},
        {"family": "gamma", "shape": 2, "mean": "1e-200 * (1 + x)"},
        {"family": "normal", "sd": 1, "mean": "1e70 * x"},
        {"family": "normal", "sd": 1e59, "mean": "1e59 * x"},
        {"family": "poisson", "mean": "1e70 * x"},
        {"family": "poisson", "mean": "1e-200 * x"},
    ],
    ids=lambda scenario: " ".join(map(str, scenario.values())),
)
def test_an_extreme_scenario_gives_finite_errors_or_names_its_key(folder, scenario, learner):
    try:
        case = run_case(LINE | {"scenarios": {"far": scenario}, "learners": {"own": learner}})
    except StudyError as error:
        outcome = "scenarios.far" in str(error) or str(error)
    else:
        errors = [case.get(model, "excess_error") for model in (case.single(), case.bag())]
        outcome = bool(np.isfinite([(error.value, error.se) for error in errors]).all()) or errors
    assert outcome is True
