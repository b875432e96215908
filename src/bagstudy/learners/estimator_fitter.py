"""Fitting any scikit-learn estimator to one training set."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone

from bagstudy import tree
from bagstudy.bagging import Resample
from bagstudy.errors import StudyError
from bagstudy.learners import draws, estimator_traits
from bagstudy.learners.indicators import Indicators
from bagstudy.learners.learner import Fitter, Learner
from bagstudy.learners.members import Members, StoredPredictions
from bagstudy.sources.samples import Split


class EstimatorFitter(Fitter):
    def __init__(self, learner: Learner, estimator: Any, split: Split, threads: int = 1) -> None:
        self.learner, self.estimator, self.threads = learner, estimator, threads
        # An estimator that sets rows aside gets each drawn row once, with its count as a weight.
        self.weighs_copies = estimator_traits.holds_out_rows(estimator)
        split = draws.unmerged(split) if self.weighs_copies else split
        self.split, self.train = split, split.train
        self.indicators = Indicators(
            split.train.x, split.levels, not estimator_traits.takes_missing(estimator)
        )
        self.x = self.encode(split.train.x)
        # One call predicts all targets: for small ones, scikit-learn's checks cost more than the work.
        self.targets = self.encode(np.concatenate([sample.x for sample in split.targets.values()]))
        self.seeded = [key for key in estimator.get_params() if key.split("__")[-1] == "random_state"]
        estimator_traits.limit_threads(estimator, threads)

    def single(self) -> Members:
        fitted, predicted = self._fit(self.train.copies, draws.single_seed(self.split))
        return StoredPredictions.of(self.split, predicted[None], self.nodes(fitted))

    def members(self, resample: Resample, trees: int) -> Members:
        plan, seeds = draws.resamples(self.split, resample, trees)
        predicted = np.empty((trees, len(self.targets)))
        for member, seed in enumerate(seeds):
            predicted[member] = self._fit(tree.draw(plan, seed), int(seed))[1]
        return StoredPredictions.of(self.split, predicted)

    def encode(self, x: np.ndarray) -> np.ndarray:
        return self.indicators.encode(x)

    def nodes(self, fitted: Any) -> list[tree.Node] | None:
        """The fitted model as a tree that the report can draw, if it is one."""
        return None

    def _fit(self, counts: np.ndarray | None, seed: int) -> tuple[Any, np.ndarray]:
        """The estimator gets copies of all arrays, since it may change them."""
        counts = np.ones(len(self.x), dtype=np.int64) if counts is None else counts
        rows, weights = np.arange(len(counts)).repeat(counts), self.train.exposure
        if self.weighs_copies and counts.max() > 1:
            rows, weights = np.flatnonzero(counts), counts * self.train.weight
        y = self.train.y[rows].astype(int if self.learner.family.has_classes else float)
        estimator = clone(self.estimator)
        if self.seeded:
            estimator.set_params(**dict.fromkeys(self.seeded, seed % 2**32))
        try:
            with config_context(skip_parameter_validation=True):  # that was done before the run
                estimator_traits.fit(estimator, self.x[rows], y, None if weights is None else weights[rows])
            predicted = np.array(estimator.predict(self.targets.copy()), dtype=float).reshape(
                len(self.targets)
            )
        except Exception as error:
            raise StudyError(
                f"{self.learner.key}: {type(estimator).__name__} failed on a sample of "
                f"{len(y):,} rows with {type(error).__name__}: {error}"
            ) from None
        if not np.isfinite(predicted).all():
            raise StudyError(f"{self.learner.key}: it predicted a value that is not finite.")
        return estimator, predicted
