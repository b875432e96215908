"""What the tree and the bag share: reading input, and predicting from a forest."""

from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_random_state, check_X_y
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from bagstudy import tree
from bagstudy.estimators import frames
from bagstudy.estimators.rules import write_rules

NUMBERS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class ForestRegressor(RegressorMixin, BaseEstimator):
    """A regressor whose fitted state is a `tree.Forest`."""

    family: str
    random_state: int | np.random.RandomState | None
    forest_: tree.Forest

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.positive_only = self.family != "normal"
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "forest_")

    def _settings(self) -> tree.Settings:
        return tree.Settings(**{field.name: getattr(self, field.name) for field in fields(tree.Settings)})

    def _seeds(self, trees: int) -> NDArray[np.uint64]:
        return check_random_state(self.random_state).randint(2**64, size=trees, dtype=np.uint64)

    def _prepare(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None) -> tuple[tree.Table, NDArray]:
        """The table of the rows that have weight, and which rows those are."""
        validate_data(self, X, y, skip_check_array=True)
        categories = frames.find_categories(X) if frames.is_frame(X) else None
        numbers = X if categories is None else frames.encode(X, categories)
        x, response = check_X_y(numbers, y, y_numeric=True, estimator=self, **NUMBERS)
        weight = _check_sample_weight(sample_weight, x, dtype=np.float64, ensure_non_negative=True)
        used = weight > 0
        if not used.all():
            x, response, weight = x[used], response[used], weight[used]
        self.categories_ = categories or [None] * x.shape[1]
        self._gaps = np.isnan(x.min(axis=0)).tolist()
        return tree.prepare(x, response, weight, [len(levels or ()) for levels in self.categories_]), used

    def _points(self, X: Any) -> tree.Points:
        check_is_fitted(self)
        if frames.is_frame(X):
            validate_data(self, X, reset=False, skip_check_array=True)
            return tree.points(frames.encode(X, self.categories_))
        if any(self.categories_):
            raise ValueError("the fit had category columns, so X must be a polars or pandas frame too")
        return tree.points(validate_data(self, X, reset=False, **NUMBERS))

    def _rules(self, index: int) -> str:
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(self.n_features_in_)])
        return write_rules(tree.nodes(self.forest_, index), names, self.categories_, self._gaps)
