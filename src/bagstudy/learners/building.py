"""From an import path and parameters in a study file to an estimator, or to a message that names the key."""

import importlib
import inspect
import io
import re
import warnings
from contextlib import redirect_stdout, suppress
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils._param_validation import validate_parameter_constraints

from bagstudy.errors import StudyError, suggest
from bagstudy.learners.estimator_traits import limit_threads
from bagstudy.study.schema import nested_estimator

_METHODS = ("fit", "get_params", "set_params")


def build(path: str, params: dict[str, Any], key: str, check: bool = False) -> Any:
    """`key` is where it stands in the study file. With `check`, each parameter is tried too."""
    kind = _estimator_class(path, f"{key}.estimator")
    values = {name: _built(value, f"{key}.params.{name}", check) for name, value in params.items()}
    if check:
        _refuse_unknown(kind, values, path, key)
    try:
        estimator = clone(kind(**values))
        # scikit-learn checks values only when it fits, and has no public way to do so before the run.
        # Test: test_a_wrong_parameter_is_refused_before_any_job.
        if check and hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
    except (TypeError, ValueError, RuntimeError) as error:
        raise StudyError(f"{key}.params: {error}") from None
    return estimator


def takes_one_number(path: str, name: str, values: list[Any], key: str) -> bool:
    """Whether a list of values cannot be meant as this parameter's one value.

    That holds if the estimator declares that it takes no such list (see `build`), or if the default is one
    number and the estimator has no `cv` by which it could choose among several.
    """
    kind = _estimator_class(path, f"{key}.estimator")
    try:
        validate_parameter_constraints(getattr(kind, "_parameter_constraints", {}), {name: values}, path)
    except ValueError:
        return True
    defaults = {each.name: each.default for each in inspect.signature(kind).parameters.values()}
    return type(defaults.get(name)) in (int, float) and "cv" not in defaults


def _built(value: Any, key: str, check: bool) -> Any:
    """A parameter's value, with an estimator wherever it names one."""
    if named := nested_estimator(value):
        return build(*named, key, check)
    if isinstance(value, dict):
        return {name: _built(item, f"{key}.{name}", check) for name, item in value.items()}
    if isinstance(value, list):
        items = [_built(item, f"{key}[{at}]", check) for at, item in enumerate(value, start=1)]
        is_step = len(value) > 1 and isinstance(value[0], str) and nested_estimator(value[1])
        return tuple(items) if is_step else items
    return value


def _estimator_class(path: str, key: str) -> type:
    module_name, _, attribute = path.rpartition(".")
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise StudyError(
            f"{key}: cannot import {module_name or path} ({error}). Check the spelling; the module must be "
            "installed, or stand beside the study file."
        ) from None
    if not hasattr(module, attribute):
        classes = [word for word in dir(module) if word[0].isupper()]
        raise StudyError(f"{key}: {module_name} has no {attribute}. {suggest(attribute, classes)}")
    kind = getattr(module, attribute)
    if not (inspect.isclass(kind) and all(hasattr(kind, method) for method in _METHODS)):
        raise StudyError(f"{key}: {path} is not an estimator class, which has {', '.join(_METHODS)}.")
    return kind


def _refuse_unknown(kind: type, params: dict[str, Any], path: str, key: str) -> None:
    signature = inspect.signature(kind).parameters
    named = [name for name, parameter in signature.items() if parameter.kind is not parameter.VAR_KEYWORD]
    for name in sorted(params.keys() - named):
        if len(named) == len(signature) or _ignores(kind, name, params[name]):
            raise StudyError(f"{key}.params.{name}: {path} has no such parameter. {suggest(name, named)}")


def _ignores(kind: type, name: str, value: Any) -> bool:
    """LightGBM and XGBoost accept any keyword, and only mention the unknown ones while they fit."""
    with redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        with suppress(Exception):  # a real fit will report it
            if name not in (estimator := kind(**{name: value})).get_params():
                return True
            limit_threads(estimator, 1)
            with suppress(Exception):  # LightGBM would stay as silent as the last model in this process
                estimator.set_params(verbosity=1)
            estimator.fit(np.arange(40.0).reshape(-1, 1), np.arange(40) % 2)
    said = printed.getvalue() + " ".join(str(warning.message) for warning in warned)
    return bool(
        re.search(rf"(?i)unknown parameter\W+{re.escape(name)}\b|\b{re.escape(name)}\W+are not used", said)
    )
