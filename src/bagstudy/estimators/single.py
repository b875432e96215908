"""One tree."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from bagstudy import tree
from bagstudy.estimators.forest_regressor import ForestRegressor
from bagstudy.tree_settings import Settings


class TreeRegressor(ForestRegressor):
    """An exact regression tree, under squared error or Poisson or gamma deviance.

    Text and categorical columns of a frame split into subsets, and missing values go to the side that
    fits best. For frequencies, `y` is counts over exposure and `sample_weight` is exposure.
    A fitted tree prints as rules.

    Parameters
    ----------
    family : "normal", "poisson" or "gamma"
        The loss that splits and pruning minimise.
    max_depth : int or None
        The most splits between the root and a leaf.
    max_leaf_nodes : int or None
        The most leaves. With a limit, the tree grows best split first.
    min_samples_split, min_samples_leaf : int
        The fewest rows in a node that is split, and in a leaf. Weights do not count.
    cp : float
        A split must pay for itself with this share of the root's deviance, as in rpart.
    shrink : float
        Poisson only: the coefficient of variation of the prior that pulls leaves to the overall rate.
    random_state : int, RandomState or None
        Breaks ties between features.
    balance : bool
        Whether the leaves are scaled so that the tree predicts the total of its training rows. It matters
        only where leaves are shrunk. False gives rpart's Poisson tree.

    Attributes
    ----------
    forest_ : bagstudy.tree.Forest
        The fitted tree.
    categories_ : list
        Each column's levels, or None for a numeric column.
    """

    def __init__(
        self,
        family: str = Settings.family,
        max_depth: int | None = Settings.max_depth,
        max_leaf_nodes: int | None = Settings.max_leaf_nodes,
        min_samples_split: int = Settings.min_samples_split,
        min_samples_leaf: int = Settings.min_samples_leaf,
        cp: float = Settings.cp,
        shrink: float = Settings.shrink,
        random_state: int | np.random.RandomState | None = None,
        balance: bool = Settings.balance,
    ) -> None:
        self.family = family
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.cp = cp
        self.shrink = shrink
        self.random_state = random_state
        self.balance = balance

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the tree. Rows of weight 0 are left out."""
        settings = self._settings()
        with self._restored_on_error():
            table, _ = self._prepare(X, y, sample_weight)
            self.forest_ = tree.fit_counts(table, settings, None, self._seeds(1)[0])
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The value of each row's leaf, per unit of exposure."""
        points = self._points(X)
        return tree.predict_mean(self.forest_, points)

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        check_is_fitted(self)
        return int(np.sum(self.forest_.child == 0))

    def rules(self) -> str:
        """The tree as indented rules."""
        return self._rules(0)

    def __str__(self) -> str:
        return self.rules() if self.__sklearn_is_fitted__() else repr(self)
