"""A bag of trees."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from bagstudy import tree
from bagstudy.estimators.forest_estimator import ForestEstimator, ForestRegressor
from bagstudy.estimators.out_of_bag import OutOfBag, Training, checksum, out_of_bag
from bagstudy.tree_settings import Settings, require_boolean, require_whole


class Bag(ForestEstimator):
    """What the regressor and the classifier of many trees share."""

    n_estimators: int
    replace: bool
    fraction: float
    n_jobs: int | None
    _out_of_bag: Training | OutOfBag | None

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Grow the trees. Rows of weight 0 are left out. With `groups`, resamples draw whole groups."""
        settings = self._settings()
        self._check_bagging()
        threads = self._threads()
        with self._restored_on_error():
            table, used = self._prepare(X, y, sample_weight, threads)
            plan, seeds = self._plan(table, used, groups), self._seeds(self.n_estimators)
            self.forest_, self._gains = tree.fit_with_gains(table, settings, plan, seeds, threads)
            # The score needs y and the weights as they are now, and the caller may change those arrays.
            table = table._replace(y=table.y.copy(), exposure=table.exposure.copy())
            self._out_of_bag = Training(table, plan, seeds, used, checksum(table))
        return self

    def apply(self, X: Any) -> NDArray[np.intp]:
        """[row, tree]: the row's leaf, as an index into `bagstudy.tree.nodes(self.forest_, tree)`."""
        return self._leaves(X)

    def _threads(self) -> int:
        return effective_n_jobs(self.n_jobs)

    def _staged_means(self, X: Any) -> Iterator[NDArray[np.float64]]:
        points, total = self._points(X), np.zeros(1)
        for index in range(self.forest_.trees):
            total = total + tree.predict_mean(self.forest_.member(index), points)
            yield total / (index + 1)

    def rules(self, index: int) -> str:
        """One of the trees as indented rules."""
        return self._rules(index)

    @property
    def oob_score_(self) -> float:
        """The `score` of the out-of-bag predictions, with the fit's weights, on the rows that have one."""
        if (score := self._read_out_of_bag().score) is None:
            raise AttributeError("this bag was pickled without oob_score_: fit it again")
        return score

    @property
    def oob_trees_(self) -> NDArray[np.int64]:
        """How many trees stand behind each row's out-of-bag prediction."""
        return self._read_out_of_bag().trees

    def __getstate__(self) -> dict[str, Any]:
        if self.__sklearn_is_fitted__():
            self._compute_out_of_bag()  # so that a pickle holds no training rows
        return super().__getstate__()

    def _read_out_of_bag(self) -> OutOfBag:
        check_is_fitted(self)
        if (result := self._compute_out_of_bag()) is None:
            raise ValueError(
                "X was changed in place after the fit: read oob_prediction_ first, or fit on a copy"
            )
        return result

    def _compute_out_of_bag(self) -> OutOfBag | None:
        """Out-of-bag predictions are made on first use, after which the training table is released."""
        if isinstance(self._out_of_bag, Training):
            self._out_of_bag = out_of_bag(self.forest_, self._out_of_bag, self._score)
        return self._out_of_bag

    def _check_bagging(self) -> None:
        require_whole("n_estimators", self.n_estimators, 1)
        require_boolean("replace", self.replace)
        if not (isinstance(self.fraction, Real) and 0 < self.fraction < math.inf):
            raise ValueError(f"fraction must be a positive number, not {self.fraction!r}")
        if self.fraction > 1 and not self.replace:
            raise ValueError(f"without replacement, fraction must be at most 1, not {self.fraction!r}")

    def _plan(self, table: tree.Table, used: NDArray[np.bool_], groups: ArrayLike | None) -> tree.Resampling:
        rows = units = int(used.sum())
        if groups is not None:
            if np.shape(groups) != used.shape:
                raise ValueError(f"X has {len(used)} rows, but groups has shape {np.shape(groups)}")
            names, groups = np.unique(np.asarray(groups)[used], return_inverse=True)
            units = len(names)
        size, together = max(1, round(self.fraction * units)), self._copies(table) if groups is None else None
        return tree.Resampling(size, self.replace, groups=groups, rows=rows, together=together)


class BaggedTreesRegressor(ForestRegressor, Bag):
    """The mean of trees grown on resamples of the rows.

    A weight is an exposure: it weights the loss, and never a row's chance of being drawn.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    replace : bool
        Whether resamples are drawn with replacement.
    fraction : float
        A resample holds round(fraction * n) of the n rows or groups. Above 1 only with replacement.
    n_jobs : int or None
        Threads for fitting and predicting; -1 is one per core. They change no result.
    family, max_depth, max_leaf_nodes, min_samples_split, min_samples_leaf, cp, shrink, balance, power,
    max_features
        As in `TreeRegressor`. Size limits count a row as often as it is drawn.
    random_state : int, RandomState or None
        Seeds the resamples. A larger bag with the same seed starts with the same trees.

    Attributes
    ----------
    forest_ : bagstudy.tree.Forest
        The fitted trees.
    categories_ : list
        Each column's levels, or None for a numeric column.
    """

    def __init__(
        self,
        n_estimators: int = 50,
        replace: bool = True,
        fraction: float = 1.0,
        n_jobs: int | None = None,
        family: str = Settings.family,
        max_depth: int | None = Settings.max_depth,
        max_leaf_nodes: int | None = Settings.max_leaf_nodes,
        min_samples_split: int = Settings.min_samples_split,
        min_samples_leaf: int = Settings.min_samples_leaf,
        cp: float | Literal["cv"] = Settings.cp,
        shrink: float = Settings.shrink,
        random_state: int | np.random.RandomState | None = None,
        balance: bool = Settings.balance,
        power: float = Settings.power,
        max_features: int | float | None = Settings.max_features,
    ) -> None:
        self.n_estimators = n_estimators
        self.replace = replace
        self.fraction = fraction
        self.n_jobs = n_jobs
        self.family = family
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.cp = cp
        self.shrink = shrink
        self.random_state = random_state
        self.balance = balance
        self.max_features = max_features
        self.power = power

    def staged_predict(self, X: Any) -> Iterator[NDArray[np.float64]]:
        """The predictions of the first tree, of the first two, and so on up to the whole bag."""
        return self._staged_means(X)

    @property
    def oob_prediction_(self) -> NDArray[np.float64]:
        """Each training row's mean prediction from the trees that did not draw it; NaN if there are none."""
        return self._read_out_of_bag().prediction
