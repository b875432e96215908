"""Rivals: models that are fitted once, never bagged, and only compared with the bag."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np

from bagstudy.bagging import Resample
from bagstudy.learners.learner import Fitter, Learner
from bagstudy.learners.named_estimator import NamedEstimator
from bagstudy.sources.samples import Sample, Split

if TYPE_CHECKING:
    from bagstudy.learners.members import Members

# The rivals that every study of a table has, each with the module whose `fit` makes it.
BUILT_IN = {
    "glm": lambda: import_module("bagstudy.learners.rivals.linear"),
    "gam": lambda: import_module("bagstudy.learners.rivals.splines"),
    "boosting": lambda: import_module("bagstudy.learners.rivals.boosting"),
}


class BuiltInRival(Learner):
    is_rival = True

    def fitter(self, split: Split, threads: int) -> Fitter:
        from bagstudy.learners import draws
        from bagstudy.learners.members import Failure, StoredPredictions

        try:
            with warnings.catch_warnings(action="ignore"):
                predict = BUILT_IN[self.name]().fit(
                    self.family, split.train, split.levels, draws.single_seed(split) % 2**32
                )
                predicted = _on_targets(split, lambda sample: predict(sample.x))
            if not np.isfinite(predicted).all():
                raise FloatingPointError("it predicted a value that is not finite")
        except Exception as error:  # a comparison that the user did not ask for must not cost the answer
            return Fitted(Failure(f"{type(error).__name__}: {error}"))
        return Fitted(StoredPredictions.of(split, predicted))


@dataclass(frozen=True)
class ColumnRival(Learner):
    """A rate that the table already holds, such as the current tariff."""

    column: str
    place: int  # in `Sample.rates`

    is_rival = True

    def fitter(self, split: Split, threads: int) -> Fitter:
        from bagstudy.learners.members import StoredPredictions

        return Fitted(
            StoredPredictions.of(
                split, _on_targets(split, lambda sample: np.asarray(sample.rates)[:, self.place])
            )
        )


class EstimatorRival(NamedEstimator):
    is_rival = True


@dataclass
class Fitted(Fitter):
    model: "Members"

    def single(self) -> "Members":
        return self.model

    def members(self, resample: Resample, trees: int) -> "Members":
        raise TypeError("a rival is not bagged")


def _on_targets(split: Split, predict: Callable[[Sample], np.ndarray]) -> np.ndarray:
    return np.concatenate([predict(sample) for sample in split.targets.values()], dtype=float)[None]
