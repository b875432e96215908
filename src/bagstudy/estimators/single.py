"""One tree."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from bagstudy import tree
from bagstudy.estimators.forest_estimator import ForestEstimator, ForestRegressor
from bagstudy.tree_settings import Settings


class SingleTree(ForestEstimator):
    """What the regressor and the classifier of one tree share."""

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the tree. Rows of weight 0 are left out."""
        settings = self._settings()
        with self._restored_on_error():
            table, _ = self._prepare(X, y, sample_weight)
            every_row = tree.Resampling(len(table.y), replace=False, together=self._copies(table))
            self.forest_, self._gains = tree.fit_with_gains(table, settings, every_row, self._seeds(1))
        return self

    def apply(self, X: Any) -> NDArray[np.intp]:
        """Each row's leaf, as an index into `bagstudy.tree.nodes(self.forest_)`."""
        return self._leaves(X)[:, 0]

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        check_is_fitted(self)
        return int(np.sum(self.forest_.child == 0))

    def rules(self) -> str:
        """The tree as indented rules."""
        return self._rules(0)

    def __str__(self) -> str:
        return self.rules() if self.__sklearn_is_fitted__() else repr(self)


class TreeRegressor(ForestRegressor, SingleTree):
    """An exact regression tree, under squared error or the deviance of another family.

    Text and categorical columns of a frame split into subsets, and missing values go to the side that
    fits best. For frequencies, `y` is counts over exposure and `sample_weight` is exposure.
    A fitted tree prints as rules.

    Parameters
    ----------
    family : "normal", "poisson", "gamma", "tweedie" or "binomial"
        The loss that splits and pruning minimise. A binomial `y` is a share, with the trials as weight.
    max_depth : int or None
        The most splits between the root and a leaf.
    max_leaf_nodes : int or None
        The most leaves. With a limit, the tree grows best split first.
    min_samples_split, min_samples_leaf : int
        The fewest rows in a node that is split, and in a leaf. Weights do not count.
    cp : float or "cv"
        A split must pay for itself with this share of the root's deviance, as in rpart. With "cv", the tree
        chooses its own share by ten-fold cross-validation.
    shrink : float
        Poisson, Tweedie and binomial leaves are pulled to the overall mean by a prior of 1 / shrink² claims.
    random_state : int, RandomState or None
        Breaks ties between features, and draws features and folds.
    balance : bool
        Whether the leaves are scaled so that the tree predicts the total of its training rows. It matters
        only where leaves are shrunk. False gives rpart's Poisson tree.
    power : float
        Tweedie only: the variance grows as the mean to this power, strictly between 1 and 2.
    max_features : int, float or None
        Each split chooses among so many features, drawn afresh: a count, a share, or all.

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
        cp: float | Literal["cv"] = Settings.cp,
        shrink: float = Settings.shrink,
        random_state: int | np.random.RandomState | None = None,
        balance: bool = Settings.balance,
        power: float = Settings.power,
        max_features: int | float | None = Settings.max_features,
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
        self.max_features = max_features
        self.power = power
