"""What the tree and the bag share: the fitted state, and the steps from X to a table or to points."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags, check_consistent_length, check_random_state, check_X_y
from sklearn.utils.validation import check_is_fitted, validate_data

from bagstudy import copy_detection, streams, tree
from bagstudy.encoding import Column, Encoding
from bagstudy.estimators.inputs import as_frame, column_names, is_float_array, weights
from bagstudy.estimators.rules import write_rules
from bagstudy.families import DISTRIBUTIONS
from bagstudy.tree_settings import require_whole

AS_FLOATS = {"dtype": np.float64, "ensure_all_finite": False}


class ForestEstimator(BaseEstimator):
    """An estimator whose fitted state is a `tree.Forest`."""

    family: str
    power: float = tree.Settings.power  # for classifiers, and pickles from before it was a parameter
    max_features: int | float | None = None  # for such pickles too
    random_state: int | np.random.RandomState | None
    forest_: tree.Forest
    _gains: NDArray[np.float64] | None = None  # [tree, feature]; None in a pickle of 0.1.0
    _column_names: list[Any] | None = None  # of the fit's frame; None for an array, or a pickle of 0.1.0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        family = DISTRIBUTIONS.get(self.family)
        tags.target_tags.positive_only = bool(family and family.support and family.support.excludes(-1))
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "forest_")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Read pickles of release 0.1.0 too, whose trees were never balanced."""
        state = {"balance": False} | state
        if "_gaps" in state:
            state["_has_missing"] = state.pop("_gaps")
        super().__setstate__(state)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each feature's share of a tree's drop in deviance, averaged over the trees that have a split."""
        check_is_fitted(self)
        if self._gains is None:
            raise AttributeError("this estimator was pickled without feature_importances_: fit it again")
        gains = self._gains[self._gains.any(axis=1)]
        return (gains / gains.sum(axis=1, keepdims=True)).sum(axis=0) / max(len(gains), 1)

    def _threads(self) -> int:
        return 1

    def _mean(self, X: Any) -> NDArray[np.float64]:
        threads = self._threads()
        points = self._points(X, threads)
        return tree.predict_mean(self.forest_, points, threads)

    def _leaves(self, X: Any) -> NDArray[np.intp]:
        """[row, tree]: the row's leaf, as an index into `tree.nodes`."""
        points = self._points(X, self._threads())
        return tree.predict_each(self.forest_.numbered(), points).T.astype(np.intp)

    def _response(self, y: ArrayLike) -> ArrayLike:
        """What the trees fit."""
        return y

    @contextmanager
    def _restored_on_error(self) -> Iterator[None]:
        """A fit that is refused or interrupted leaves the estimator as it was."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _settings(self) -> tree.Settings:
        return tree.Settings(**{field.name: getattr(self, field.name) for field in fields(tree.Settings)})

    def _copies(self, table: tree.Table) -> NDArray[np.int64] | None:
        """A code per row, shared by copies of one observation, if there are any and folds could part them."""
        if not self._settings().is_cross_validated or len(table.first) == len(table.y):
            return None
        rows = table.x.array(), table.exposure if len(table.exposure) else np.ones(len(table.y))
        return copy_detection.cells(*rows) if copy_detection.has_copies(*rows, table.y) else None

    def _seeds(self, trees: int) -> NDArray[np.uint64]:
        seed = self.random_state
        if not isinstance(seed, Integral):  # an integer is used directly: building a RandomState is slow
            seed = check_random_state(seed).randint(2**63, dtype=np.int64)
        require_whole("random_state", seed, 0)
        return streams.estimator_seeds(trees, int(seed))

    def _prepare(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None, threads: int = 1
    ) -> tuple[tree.Table, NDArray]:
        """Learn X's columns. Returns the table of the rows with a positive weight, and a mask of them."""
        if is_float_array(X, 2) and y is not None and not hasattr(self, "feature_names_in_"):
            self.n_features_in_ = X.shape[1]
        else:
            validate_data(self, X, y, skip_check_array=True)
        y = self._response(y)
        self._column_names, frame = column_names(X), as_frame(X)
        encoding = None if frame is None else Encoding.learn(frame, threads=threads)
        categories = encoding and [column.levels for column in encoding.columns]
        x: Any = X if encoding is None else encoding.encode(frame, threads)
        if not (is_float_array(x, 2) and is_float_array(y, 1)):
            x, y = check_X_y(x, y, y_numeric=True, estimator=self, **AS_FLOATS)
        self.categories_ = categories or [None] * x.shape[1]
        weight, used = None, np.ones(len(x), bool)
        if sample_weight is not None:
            weight = weights(sample_weight, len(x))
            check_consistent_length(x, y)
            if not (used := weight > 0).all():
                x, y, weight = x[used], np.asarray(y)[used], weight[used]
        table = tree.prepare(x, y, weight, [len(levels or ()) for levels in self.categories_], threads)
        self._has_missing = table.has_missing()
        return table, used

    def _points(self, X: Any, threads: int = 1) -> tree.Points:
        """Check X against the fit's columns, and encode it as they were."""
        check_is_fitted(self)
        frame = as_frame(X, any(self.categories_))
        if frame is None:
            if any(self.categories_):
                raise ValueError(
                    "the fit had category columns, so X must be a polars or pandas frame, "
                    "or an array of objects"
                )
            skip = is_float_array(X, 2)
            return tree.points(validate_data(self, X, reset=False, skip_check_array=skip, **AS_FLOATS))
        validate_data(self, X, reset=False, skip_check_array=True)
        fitted, given = self._column_names, column_names(X)
        if fitted and given and fitted != given:
            raise ValueError(f"X must have the fit's columns in the same order, {fitted}, but has {given}")
        columns = map(Column, self._feature_names(), self.categories_)
        return tree.points(Encoding(list(columns)).encode(frame, threads))

    def _feature_names(self) -> list[str]:
        """The names in rules and messages. A column named 3, or the fourth of an array, is x3."""
        names = getattr(self, "feature_names_in_", self._column_names or range(self.n_features_in_))
        return [f"x{name}" if isinstance(name, Integral) else str(name) for name in names]

    def _rules(self, index: int) -> str:
        check_is_fitted(self)
        nodes = tree.nodes(self.forest_, index)
        return write_rules(nodes, self._feature_names(), self.categories_, self._has_missing)


class ForestRegressor(RegressorMixin, ForestEstimator):
    """Its trees predict the response."""

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The value of each row's leaf, or its mean over a bag's trees, per unit of exposure."""
        return self._mean(X)

    @staticmethod
    def _score(y: NDArray, mean: NDArray, weight: NDArray | None) -> float:
        return r2_score(y, mean, sample_weight=weight) if len(y) > 1 else np.nan
