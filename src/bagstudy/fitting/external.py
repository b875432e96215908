"""Any scikit-learn estimator as a learner."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils import get_tags

from bagstudy import tree
from bagstudy.errors import StudyError
from bagstudy.fitting.estimators import estimator_for
from bagstudy.fitting.members import Members, Predictions
from bagstudy.job import Job
from bagstudy.learners.indicators import Encoder
from bagstudy.sources.samples import Split


class EstimatorLearner:
    def __init__(self, job: Job, split: Split) -> None:
        self.job, self.train = job, split.train
        self.estimator = estimator_for(job, split.train)
        takes_gaps = (
            hasattr(self.estimator, "__sklearn_tags__") and get_tags(self.estimator).input_tags.allow_nan
        )
        self.encoder = Encoder(split.train.x, split.levels, fill=not takes_gaps, standardise=job.is_glm)
        encode = self.encoder.sparse if job.is_glm and split.levels.sum() > 100 else self.encoder.dense
        self.x = encode(split.train.x)
        # One call predicts all targets: for small ones, scikit-learn's checks cost more than the work.
        self.targets = encode(np.concatenate([sample.x for sample in split.targets.values()]))
        self.names = list(split.targets)
        self.cuts = np.cumsum([len(sample.y) for sample in split.targets.values()])[:-1]
        self.params = self.estimator.get_params()

    def single(self, seed: int) -> Members:
        fitted, predicted = self._fit(self.train.copies, seed)
        nodes = _nodes(fitted, self.encoder.sources) if self.job.is_tree else None
        return Predictions(self._by_target(predicted[None]), nodes)

    def members(self, plan: tree.Resampling, seeds: np.ndarray) -> Members:
        predicted = np.empty((len(seeds), self.targets.shape[0]))
        for member, seed in enumerate(seeds):
            predicted[member] = self._fit(tree.draw(plan, seed), int(seed))[1]
        return Predictions(self._by_target(predicted))

    def _by_target(self, predicted: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(self.names, np.split(predicted, self.cuts, axis=1), strict=True))

    def _fit(self, counts: np.ndarray | None, seed: int) -> tuple[Any, np.ndarray]:
        rows = slice(None) if counts is None else np.repeat(np.arange(len(counts)), counts)
        weights = {} if self.train.exposure is None else {"sample_weight": self.train.exposure[rows]}
        y = self.train.y[rows].astype(int if self.job.problem.family == "categorical" else float)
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
                f"learners.{self.job.learner}: {type(estimator).__name__} failed on a sample of "
                f"{len(y):,} rows with {type(error).__name__}: {error}"
            ) from None
        if not np.isfinite(predicted).all():
            raise StudyError(f"learners.{self.job.learner}: it predicted a value that is not finite.")
        return estimator, predicted


def _nodes(fitted: Any, sources: list[tuple[int, int | None]]) -> list[tree.Node]:
    """A classification tree's nodes in terms of the features, not of their indicators."""
    grown, nodes = fitted.tree_, []
    for at in range(grown.node_count):
        low, high = int(grown.children_left[at]), int(grown.children_right[at])
        if low < 0:
            nodes.append(tree.Node(value=float(fitted.classes_[grown.value[at].argmax()])))
            continue
        feature, level = sources[grown.feature[at]]
        if level is None:
            missing_left = bool(grown.missing_go_to_left[at])
            nodes.append(tree.Node(None, low, high, feature, float(grown.threshold[at]), None, missing_left))
        else:
            nodes.append(tree.Node(None, high, low, feature, None, (level,), False))
    return nodes
