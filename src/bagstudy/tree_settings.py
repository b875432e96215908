"""What a user can choose about a tree."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.families import DISTRIBUTIONS, Distribution, Family
from bagstudy.families.tweedie import Tweedie


@dataclass(frozen=True)
class Settings:
    """The loss, the limits on growth, and the pruning. Size limits count a row as often as it is drawn.

    With `balance`, each tree is scaled after pruning so that it predicts the total of its own resample.
    """

    family: str = "normal"
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    cp: float | Literal["cv"] = 0
    shrink: float = 1
    balance: bool = True
    power: float = Tweedie.power
    max_features: int | float | None = None

    def __post_init__(self) -> None:
        if self.family not in DISTRIBUTIONS:
            raise ValueError(f"family must be one of {', '.join(DISTRIBUTIONS)}, not {self.family!r}")
        if self.max_depth is not None:
            require_whole("max_depth", self.max_depth, 0)
        if self.max_leaf_nodes is not None:
            require_whole("max_leaf_nodes", self.max_leaf_nodes, 1)
        require_whole("min_samples_split", self.min_samples_split, 2)
        require_whole("min_samples_leaf", self.min_samples_leaf, 1)
        if not (self.is_cross_validated or (isinstance(self.cp, Real) and 0 <= float(self.cp) < math.inf)):
            raise ValueError(f"cp must be a number of at least 0, or 'cv', not {self.cp!r}")
        if isinstance(self.max_features, Integral):
            require_whole("max_features", self.max_features, 1)
        elif not (
            self.max_features is None or (isinstance(self.max_features, Real) and 0 < self.max_features <= 1)
        ):
            raise ValueError(
                f"max_features must be a count, or a share above 0 and up to 1.0, not {self.max_features!r}"
            )
        if not (isinstance(self.shrink, Real) and self.shrink > 0):
            raise ValueError(f"shrink must be a positive number, not {self.shrink!r}")
        require_boolean("balance", self.balance)
        Tweedie(self.power)  # refuses an impossible power

    @property
    def response_family(self) -> Distribution:
        return DISTRIBUTIONS[self.family].with_power(self.power)

    @property
    def is_cross_validated(self) -> bool:
        return isinstance(self.cp, str) and self.cp == "cv"

    def features_per_split(self, features: int) -> int:
        """A share is rounded down, as in scikit-learn, but not to 0."""
        if isinstance(self.max_features, Integral) and int(self.max_features) > features:
            raise ValueError(f"max_features is {self.max_features}, but there are only {features} features")
        if self.max_features is None or isinstance(self.max_features, Integral):
            return int(self.max_features or features)
        return max(1, int(self.max_features * features + 1e-9))

    def under(self, family: Family) -> Self:
        """These settings with the family's loss."""
        return replace(self, **family.tree_keys)


def require_boolean(name: str, value: object) -> None:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}")


def require_whole(name: str, value: object, least: int) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def whole_numbers(name: str, values: ArrayLike) -> NDArray[np.int64]:
    """A copy of the values, which must be whole numbers of at least 0."""
    given = np.asarray(values)
    whole = given.astype(np.int64)
    if whole.ndim != 1 or not len(whole) or (whole != given).any() or whole.min() < 0:
        raise ValueError(f"{name} must be a list of whole numbers of at least 0")
    return whole
