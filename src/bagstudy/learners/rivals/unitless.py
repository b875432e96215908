"""Fitting in a way that no unit of the response or of the exposure can change."""

import warnings
from collections.abc import Callable
from functools import wraps

import numpy as np

from bagstudy.families import Family
from bagstudy.sources.samples import Sample

Predict = Callable[[np.ndarray], np.ndarray]
FitFunction = Callable[[Family, Sample, np.ndarray, int], Predict]

_MOST_RELATIVITY = 1e12  # keeps a logarithmic link from reaching 0 or infinity


def rounded(values: np.ndarray) -> np.ndarray:
    """To 24 binary digits. That removes the rounding error of a change of unit, which could break a tie."""
    mantissa, exponent = np.frexp(values)
    return np.ldexp(mantissa.astype(np.float32).astype(float), exponent)


def without_units(fit: FitFunction) -> FitFunction:
    """Give `fit` responses that vary, on the family's scale, and put its predictions back in their unit."""

    @wraps(fit)
    def fit_in_any_unit(family: Family, train: Sample, levels: np.ndarray, seed: int) -> Predict:
        if not np.ptp(rounded(train.y)):
            constant = _constant(family, train)
            return lambda x: np.full(len(x), constant, dtype=float)
        origin, unit, dispersion = family.scale(train.y, train.weight)
        y, weight = rounded((train.y - origin) / unit), rounded(train.weight / dispersion)
        with warnings.catch_warnings():
            # Newton's method says this when it starts at the optimum. L-BFGS then finishes the fit.
            warnings.filterwarnings("ignore", "Line search of Newton solver")
            predict = fit(family, Sample(train.x, y, weight, groups=train.groups), levels, seed)
        bounds = (1 / _MOST_RELATIVITY, _MOST_RELATIVITY) if family.has_positive_mean else (None, None)
        if family.is_probability:
            bounds = 1 / _MOST_RELATIVITY, 1 - 1 / _MOST_RELATIVITY
        return lambda x: origin + unit * np.clip(predict(x), *bounds)

    return fit_in_any_unit


def _constant(family: Family, train: Sample) -> float:
    """The rows' one response, moved by half a claim or trial where it could have an infinite loss."""
    y, weight = train.y[0], train.weight.sum()
    if family.is_probability and y in (0, 1):
        return (y * weight + 0.5) / (weight + 1)
    return 0.5 / weight if family.has_positive_mean and not y else y
