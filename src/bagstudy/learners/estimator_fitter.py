"""Fitting any scikit-learn estimator to one training set."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils import get_tags

from bagstudy import tree
from bagstudy.bagging import Resample
from bagstudy.errors import StudyError
from bagstudy.learners import draws
from bagstudy.learners.indicators import Indicators
from bagstudy.learners.learner import Fitter, Learner
from bagstudy.learners.members import Members, StoredPredictions
from bagstudy.sources.samples import Split, TargetName


class EstimatorFitter(Fitter):
    def __init__(
        self, learner: Learner, estimator: Any, split: Split, standardise: bool = False, sparse: bool = False
    ) -> None:
        self.learner, self.estimator, self.split, self.train = learner, estimator, split, split.train
        takes_missing = hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.allow_nan
        self.indicators = Indicators(split.train.x, split.levels, not takes_missing, standardise)
        encode = self.indicators.sparse if sparse else self.indicators.dense
        self.x = encode(split.train.x)
        # One call predicts all targets: for small ones, scikit-learn's checks cost more than the work.
        self.targets = encode(np.concatenate([sample.x for sample in split.targets.values()]))
        self.cuts = np.cumsum([len(sample.y) for sample in split.targets.values()])[:-1]
        self.params = estimator.get_params()

    def single(self) -> Members:
        fitted, predicted = self._fit(self.train.copies, draws.single_seed(self.split))
        return StoredPredictions(self._by_target(predicted[None]), self.nodes(fitted))

    def members(self, resample: Resample, trees: int) -> Members:
        plan, seeds = draws.resamples(self.split, resample, trees)
        predicted = np.empty((trees, self.targets.shape[0]))
        for member, seed in enumerate(seeds):
            predicted[member] = self._fit(tree.draw(plan, seed), int(seed))[1]
        return StoredPredictions(self._by_target(predicted))

    def nodes(self, fitted: Any) -> list[tree.Node] | None:
        """The fitted model as a tree that the report can draw, if it is one."""
        return None

    def _by_target(self, predicted: np.ndarray) -> dict[TargetName, np.ndarray]:
        return dict(zip(self.split.targets, np.split(predicted, self.cuts, axis=1), strict=True))

    def _fit(self, counts: np.ndarray | None, seed: int) -> tuple[Any, np.ndarray]:
        rows = slice(None) if counts is None else np.repeat(np.arange(len(counts)), counts)
        weights = {} if self.train.exposure is None else {"sample_weight": self.train.exposure[rows]}
        y = self.train.y[rows].astype(int if self.learner.family.has_classes else float)
        estimator = clone(self.estimator)
        if seeded := {key: seed % 2**32 for key in self.params if key.split("__")[-1] == "random_state"}:
            estimator.set_params(**seeded)
        try:
            with config_context(skip_parameter_validation=True):  # that was done before the run
                estimator.fit(self.x[rows], y, **weights)
            predicted = np.asarray(estimator.predict(self.targets), dtype=float).reshape(
                self.targets.shape[0]
            )
        except Exception as error:
            raise StudyError(
                f"learners.{self.learner.name}: {type(estimator).__name__} failed on a sample of "
                f"{len(y):,} rows with {type(error).__name__}: {error}"
            ) from None
        if not np.isfinite(predicted).all():
            raise StudyError(f"learners.{self.learner.name}: it predicted a value that is not finite.")
        return estimator, predicted
