"""Validation schemes: which rows of a table train each model, and which judge it."""

from bagstudy.sources.schemes.folds import Folds
from bagstudy.sources.schemes.holdout import Holdout
from bagstudy.sources.schemes.scheme import Scheme
from bagstudy.sources.schemes.time_periods import TimePeriods
from bagstudy.study.schema import Validation

SCHEMES: list[type[Scheme]] = [Holdout, TimePeriods, Folds]  # the first whose key has a value is taken


def scheme_for(validation: Validation) -> Scheme:
    return next(scheme(validation) for scheme in SCHEMES if getattr(validation, scheme.key))
