"""Binomial trees and bags as classifiers of two labels."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from bagstudy.estimators.bag import Bag
from bagstudy.estimators.forest_estimator import ForestEstimator
from bagstudy.estimators.single import SingleTree
from bagstudy.families.binomial import Binomial
from bagstudy.tree_settings import Settings


class BinaryClassifier(ClassifierMixin, ForestEstimator):
    """Its trees predict the probability of `classes_[1]`."""

    family = Binomial.name

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = tags.target_tags.positive_only = False
        return tags

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each of `classes_`, which is never 0 or 1: [row, class]."""
        return _both(self._mean(X))

    def predict(self, X: Any) -> NDArray:
        """The more probable label, or the first if they tie."""
        return self._labels(self._mean(X))

    def _labels(self, probability: NDArray) -> NDArray:
        return self.classes_[(probability > 0.5).astype(int)]

    def _response(self, y: ArrayLike) -> ArrayLike:
        """Learn the labels, and code them as 0 and 1."""
        labels = column_or_1d(y, warn=True)
        assert_all_finite(labels, input_name="y")
        if labels.dtype == object and any(label is None for label in labels):
            raise ValueError("y has a missing label")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            found = "one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise ValueError(f"Only binary classification is supported. y has {found}.")
        return codes.astype(np.float64)

    @staticmethod
    def _score(y: NDArray, mean: NDArray, weight: NDArray | None) -> float:
        return float(np.average((mean > 0.5) == y, weights=weight))


def _both(probability: NDArray) -> NDArray[np.float64]:
    return np.column_stack([1 - probability, probability])


class TreeClassifier(BinaryClassifier, SingleTree):
    """An exact tree for two labels, under the log loss. Its rules show the probability of `classes_[1]`.

    The parameters and attributes are those of `TreeRegressor` with the binomial family.
    A weight is a number of trials.
    """

    def __init__(
        self,
        max_depth: int | None = Settings.max_depth,
        max_leaf_nodes: int | None = Settings.max_leaf_nodes,
        min_samples_split: int = Settings.min_samples_split,
        min_samples_leaf: int = Settings.min_samples_leaf,
        cp: float | Literal["cv"] = Settings.cp,
        shrink: float = Settings.shrink,
        random_state: int | np.random.RandomState | None = None,
        balance: bool = Settings.balance,
        max_features: int | float | None = Settings.max_features,
    ) -> None:
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.cp = cp
        self.shrink = shrink
        self.random_state = random_state
        self.balance = balance
        self.max_features = max_features


class BaggedTreesClassifier(BinaryClassifier, Bag):
    """The mean probability from trees for two labels, grown on resamples of the rows.

    The parameters and attributes are those of `BaggedTreesRegressor` with the binomial family.
    A weight is a number of trials: it weights the loss, and never a row's chance of being drawn.
    """

    def __init__(
        self,
        n_estimators: int = 50,
        replace: bool = True,
        fraction: float = 1.0,
        n_jobs: int | None = None,
        max_depth: int | None = Settings.max_depth,
        max_leaf_nodes: int | None = Settings.max_leaf_nodes,
        min_samples_split: int = Settings.min_samples_split,
        min_samples_leaf: int = Settings.min_samples_leaf,
        cp: float | Literal["cv"] = Settings.cp,
        shrink: float = Settings.shrink,
        random_state: int | np.random.RandomState | None = None,
        balance: bool = Settings.balance,
        max_features: int | float | None = Settings.max_features,
    ) -> None:
        self.n_estimators = n_estimators
        self.replace = replace
        self.fraction = fraction
        self.n_jobs = n_jobs
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.cp = cp
        self.shrink = shrink
        self.random_state = random_state
        self.balance = balance
        self.max_features = max_features

    def staged_predict_proba(self, X: Any) -> Iterator[NDArray[np.float64]]:
        """The probabilities from the first tree, from the first two, and so on up to the whole bag."""
        return map(_both, self._staged_means(X))

    def staged_predict(self, X: Any) -> Iterator[NDArray]:
        """The labels from the first tree, from the first two, and so on up to the whole bag."""
        return map(self._labels, self._staged_means(X))

    @property
    def oob_decision_function_(self) -> NDArray[np.float64]:
        """Each training row's probabilities from the trees that did not draw it; NaN if there are none."""
        return _both(self._read_out_of_bag().prediction)
