"""Validation schemes: which rows of a table train each model, and which judge it."""

from bagstudy.sources.schemes.folds import Folds
from bagstudy.sources.schemes.holdout import Holdout
from bagstudy.sources.schemes.scheme import Scheme
from bagstudy.study.schema import Validation

SCHEMES: list[type[Scheme]] = [Holdout, Folds]  # the first that a study asks for is taken


def scheme_for(validation: Validation) -> Scheme:
    return next(scheme(validation) for scheme in SCHEMES if scheme.is_asked_for(validation))
