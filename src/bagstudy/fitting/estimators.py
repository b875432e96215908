"""From a learner's keys to a scikit-learn estimator."""

import importlib
import inspect
import sys
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils.validation import has_fit_parameter

from bagstudy.errors import StudyError, suggest
from bagstudy.job import Job
from bagstudy.sources.samples import Sample

_METHODS = ("fit", "predict", "get_params", "set_params")


def estimator_for(job: Job, train: Sample) -> Any:
    if job.is_tree:
        return _classification_tree(job.settings, train)
    if "estimator" in job.settings:
        return named_estimator(job)
    return _glm(job.problem.family, train)


def named_estimator(job: Job) -> Any:
    """The estimator that a study file names, once it is known to suit the study."""
    key, name, params = f"learners.{job.learner}", job.settings["estimator"], job.settings["params"]
    kind = _estimator_class(name, job.settings.get("folder"), f"{key}.estimator")
    accepted = inspect.signature(kind).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
        for unknown in sorted(params.keys() - accepted.keys()):
            raise StudyError(
                f"{key}.params.{unknown}: {name} has no such parameter. {suggest(unknown, accepted)}"
            )
    try:
        estimator = clone(kind(**params))
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
    except (TypeError, ValueError, RuntimeError) as error:
        raise StudyError(f"{key}.params: {error}") from None
    wanted = "classifier" if job.problem.family == "categorical" else "regressor"
    if hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator) != (wanted == "classifier"):
        raise StudyError(
            f"{key}.estimator: the {job.problem.family} family needs a {wanted}; {name} is none."
        )
    if job.problem.settings.get("data", {}).get("exposure") and not has_fit_parameter(
        estimator, "sample_weight"
    ):
        raise StudyError(
            f"{key}.estimator: {name} cannot take the exposure as weights, since its fit has no "
            "sample_weight. Choose an estimator that has, or remove data.exposure."
        )
    return estimator


def _estimator_class(name: str, folder: str | None, key: str) -> type:
    module_name, _, attribute = name.rpartition(".")
    if folder and folder not in sys.path:
        sys.path.append(folder)
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise StudyError(
            f"{key}: cannot import {module_name} ({error}). Check the spelling; the module must be "
            "installed, or stand beside the study file."
        ) from None
    if not hasattr(module, attribute):
        classes = [word for word in dir(module) if word[0].isupper()]
        raise StudyError(f"{key}: {module_name} has no {attribute}. {suggest(attribute, classes)}")
    kind = getattr(module, attribute)
    if not (inspect.isclass(kind) and all(hasattr(kind, method) for method in _METHODS)):
        raise StudyError(f"{key}: {name} is not an estimator class, which has {', '.join(_METHODS)}.")
    return kind


def _classification_tree(settings: dict[str, Any], train: Sample) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    limits = {key: value for key, value in settings.items() if key not in ("cp", "shrink")}
    root_gini = 1 - np.sum((np.bincount(train.y.astype(int)) / len(train.y)) ** 2)
    return DecisionTreeClassifier(**limits, ccp_alpha=settings["cp"] * root_gini)


def _glm(family: str, train: Sample) -> Any:
    """Main effects on the family's usual link. The slight ridge keeps a level without claims finite."""
    from sklearn import dummy, linear_model

    if np.ptp(train.y) == 0:
        return dummy.DummyRegressor()
    if family == "categorical":
        return linear_model.LogisticRegression(solver="newton-cg", max_iter=1000)
    if family == "normal":
        return linear_model.Ridge(alpha=1e-4 * train.weight.mean(), tol=1e-10)
    kind = linear_model.PoissonRegressor if family == "poisson" else linear_model.GammaRegressor
    return kind(alpha=1 / train.weight.sum(), solver="newton-cholesky", tol=1e-8)
