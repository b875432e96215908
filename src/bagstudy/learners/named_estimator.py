"""A scikit-learn estimator that a study file names, as a learner."""

import importlib
import inspect
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bagstudy.bagging import Bagging
from bagstudy.errors import StudyError, suggest
from bagstudy.learners.learner import Fitter, Learner
from bagstudy.learners.user_modules import importing_from
from bagstudy.sources.samples import Split

_METHODS = ("fit", "predict", "get_params", "set_params")


@dataclass(frozen=True)
class NamedEstimator(Learner):
    path: str  # the class's import path
    params: dict[str, Any]
    folder: Path = field(repr=False)  # where its module may stand

    @property
    def modules(self) -> set[str]:
        return {self.path.rpartition(".")[0]}

    def fitter(self, split: Split, threads: int) -> Fitter:
        from bagstudy.learners.estimator_fitter import EstimatorFitter

        if (
            str(self.folder) not in sys.path
        ):  # a job serves one study, and its estimator may import at any time
            sys.path.append(str(self.folder))
        sys.dont_write_bytecode = True
        return EstimatorFitter(self, self.build(), split)

    def build(self) -> Any:
        from sklearn.base import clone

        key, name, params = f"learners.{self.name}", self.path, self.params
        kind = _estimator_class(name, f"{key}.estimator")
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
        return estimator

    def check(self, has_exposure: bool, bagging: Bagging) -> None:
        from sklearn.base import is_classifier
        from sklearn.utils.validation import has_fit_parameter

        with importing_from(self.folder):
            estimator, key = self.build(), f"learners.{self.name}.estimator"
        if hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator) != self.family.has_classes:
            wanted = "classifier" if self.family.has_classes else "regressor"
            raise StudyError(f"{key}: the {self.family.name} family needs a {wanted}; {self.path} is none.")
        if has_exposure and not has_fit_parameter(estimator, "sample_weight"):
            raise StudyError(
                f"{key}: {self.path} cannot take the exposure as weights, since its fit has no "
                "sample_weight. Choose an estimator that has, or remove data.exposure."
            )


def _estimator_class(name: str, key: str) -> type:
    module_name, _, attribute = name.rpartition(".")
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
