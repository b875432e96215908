"""How someone else's estimator takes weights, threads and copies of a row."""

import inspect
from collections.abc import Iterator
from typing import Any

from sklearn import config_context
from sklearn.metrics import get_scorer
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter


def parts(estimator: Any) -> Iterator[Any]:
    """The estimator and all those inside it."""
    yield estimator
    if (inner := _wrapped(estimator)) is not None:
        yield from parts(inner)
    yield from (value for value in estimator.get_params().values() if _is_estimator(value))


def takes_missing(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.allow_nan


def takes_weights(estimator: Any) -> bool:
    """A pipeline or a search takes them if the model at its end does."""
    inner = _wrapped(estimator)
    return has_fit_parameter(estimator, "sample_weight") or (inner is not None and takes_weights(inner))


def fit(estimator: Any, x: Any, y: Any, weights: Any) -> None:
    """Weights reach every step of a pipeline that takes them, and the scores of a search."""
    if weights is None:
        estimator.fit(x, y)
    elif has_fit_parameter(estimator, "sample_weight"):
        estimator.fit(x, y, sample_weight=weights)
    else:
        with config_context(enable_metadata_routing=True):
            for part in parts(estimator):
                for request in (getattr(part, f"set_{method}_request", None) for method in ("fit", "score")):
                    if request and "sample_weight" in inspect.signature(request).parameters:
                        request(sample_weight=True)
                if isinstance(getattr(part, "scoring", None), str):
                    part.scoring = get_scorer(part.scoring).set_score_request(sample_weight=True)
            estimator.fit(x, y, sample_weight=weights)


def holds_out_rows(estimator: Any) -> bool:
    """Whether it tunes itself, or stops early, on rows that it sets aside.

    Copies of one row would then fall on both sides of its split, and reward it for overfitting.
    """
    for params in (part.get_params(deep=False) for part in parts(estimator)):
        switches = [
            key for key in ("early_stopping", "n_iter_no_change", "validation_fraction") if key in params
        ]
        if "cv" in params or (switches and params[switches[0]]):
            return True
    return False


def limit_threads(estimator: Any, threads: int) -> None:
    """Outside scikit-learn, `n_jobs=None` often means all of the machine's cores."""
    for part in parts(estimator):
        jobs = part.get_params(deep=False).get("n_jobs", 1)
        if (jobs is None and not type(part).__module__.startswith("sklearn.")) or (jobs or 0) < 0:
            part.set_params(n_jobs=threads)


def _wrapped(estimator: Any) -> Any:
    if hasattr(estimator, "steps") and isinstance(estimator.steps, list):
        return estimator.steps[-1][1]
    return next(
        filter(_is_estimator, (getattr(estimator, key, None) for key in ("estimator", "regressor"))), None
    )


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)
