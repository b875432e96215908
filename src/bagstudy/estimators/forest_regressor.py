"""What the tree and the bag share: reading input, and predicting from a forest."""

from dataclasses import fields
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, check_X_y
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from bagstudy import tree
from bagstudy.encoding import Column, Encoding
from bagstudy.estimators.rules import write_rules
from bagstudy.tree_settings import require_whole

NUMBERS = {"dtype": np.float64, "ensure_all_finite": False}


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
        seed = self.random_state
        if not isinstance(seed, Integral):  # a RandomState made of a number takes as long as fifty stumps
            seed = check_random_state(seed).randint(2**63, dtype=np.int64)
        require_whole("random_state", seed, 0)
        return np.random.PCG64(int(seed)).random_raw(trees)

    def _prepare(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None, threads: int = 1
    ) -> tuple[tree.Table, NDArray]:
        """The table of the rows that have weight, and which rows those are."""
        if _is_ready(X, 2) and y is not None and not hasattr(self, "feature_names_in_"):
            self.n_features_in_ = X.shape[1]
        else:
            validate_data(self, X, y, skip_check_array=True)
        encoding = Encoding.learn(X, threads=threads) if _is_frame(X) else None
        categories = encoding and [column.levels for column in encoding.columns]
        x: Any = X if encoding is None else encoding.encode(X, threads)
        if not (_is_ready(x, 2) and _is_ready(y, 1)):
            x, y = check_X_y(x, y, y_numeric=True, estimator=self, **NUMBERS)
        self.categories_ = categories or [None] * x.shape[1]
        weight, used = None, np.ones(len(x), bool)
        if sample_weight is not None:
            weight = _check_sample_weight(sample_weight, x, dtype=np.float64, ensure_non_negative=True)
            check_consistent_length(x, y)
            if not (used := weight > 0).all():
                x, y, weight = x[used], np.asarray(y)[used], weight[used]
        table = tree.prepare(x, y, weight, [len(levels or ()) for levels in self.categories_], threads)
        self._gaps = table.has_missing()
        return table, used

    def _points(self, X: Any, threads: int = 1) -> tree.Points:
        check_is_fitted(self)
        is_frame = _is_frame(X)
        if any(self.categories_) and not is_frame:
            raise ValueError("the fit had category columns, so X must be a polars or pandas frame too")
        X = validate_data(self, X, reset=False, skip_check_array=is_frame or _is_ready(X, 2), **NUMBERS)
        if is_frame:
            X = Encoding([Column(*column) for column in enumerate(self.categories_)]).encode(X, threads)
        return tree.points(X)

    def _rules(self, index: int) -> str:
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(self.n_features_in_)])
        return write_rules(tree.nodes(self.forest_, index), names, self.categories_, self._gaps)


def _is_frame(table: Any) -> bool:
    return not isinstance(table, np.ndarray) and nw.dependencies.is_into_dataframe(table)


def _is_ready(array: Any, dimensions: int) -> bool:
    """Is there nothing for scikit-learn to convert? Finding that out takes it longer than a small fit."""
    return (
        type(array) is np.ndarray
        and array.dtype == np.float64
        and array.ndim == dimensions
        and array.size > 0
    )
