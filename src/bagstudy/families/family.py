"""What the rest of the package may ask of a family."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

# The codes by which compiled losses know the families.
NORMAL, POISSON, GAMMA, CATEGORICAL, TWEEDIE, BINOMIAL = range(6)


Dispersion = float | np.ndarray  # for all rows, or for each


class Support(NamedTuple):
    """The responses that a family can take."""

    excludes: Callable[[Any], Any]  # true where a number, an array or a polars expression is outside
    condition: str  # completes a SQL condition on the response, such as ">= 0"
    fault: str  # completes "3 rows have …"


class Scale(NamedTuple):
    """Responses (y − origin) / unit, with weights over `dispersion`, have no unit and a dispersion near 1."""

    origin: float
    unit: float
    dispersion: float


def pearson_dispersion(squared_residuals: np.ndarray, weight: np.ndarray) -> float:
    """From each row's (y − μ)² over the variance function.

    One claim on a tiny exposure inflates the usual estimate, and a few huge exposures inflate the one
    that weighs rows by exposure, so the lower one counts.
    """
    pearson = weight * squared_residuals
    return float(min(pearson.mean(), np.average(pearson, weights=weight)))


@dataclass(frozen=True)
class Family(ABC):
    name: ClassVar[str]
    code: ClassVar[int]
    loss_name: ClassVar[str]
    support: ClassVar[Support | None] = None  # None if every response is valid
    has_classes: ClassVar[bool] = False  # then a bag takes the majority vote of its members, not their mean
    has_squared_loss: ClassVar[bool] = False
    has_positive_mean: ClassVar[bool] = False  # then a prediction of 0 or less has an infinite loss
    counts_events: ClassVar[bool] = False  # then the response is a number of claims, which has no unit
    is_probability: ClassVar[bool] = False  # then a prediction of 1 or more has an infinite loss too
    has_power: ClassVar[bool] = False  # then the user chooses the power of its variance
    smallest_leaf: ClassVar[int] = 1  # the fewest rows that the default search allows in a leaf

    def with_power(self, power: float | None) -> Self:
        """This family with the user's power, if it takes one."""
        return self

    @property
    def loss(self) -> tuple[int, float]:
        """The code and the user's power, which is all that compiled losses know of a family."""
        return self.code, 0.0

    @property
    def tree_keys(self) -> dict[str, Any]:
        """The keys of `tree.Settings` and of the regressors that select this family."""
        return {"family": self.name}

    def deviance(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        """The loss of each prediction, per unit of exposure. The last axis of `mu` runs along `y`."""
        from bagstudy.families import deviances  # planning does without numba

        return deviances.each(self.loss, y, mu)

    def constant(self, y: np.ndarray, weight: np.ndarray) -> float:
        """The one prediction that has the lowest loss on these rows."""
        return float(np.average(y, weights=weight))

    def scale(self, y: np.ndarray, weight: np.ndarray) -> Scale:
        """What takes the units out of these rows, whose responses are not all the same."""
        return Scale(0.0, 1.0, float(weight.mean()))

    @abstractmethod
    def glm(self, penalty: float, total_weight: float, is_wide: bool) -> Any:
        """An unfitted scikit-learn GLM on the usual link, whose `predict` gives means or classes.

        On rows of this total weight it minimises the weighted deviance + penalty · Σβ². Each fit starts from
        the last. `is_wide` says that there are too many columns to form their Hessian.
        """

    @abstractmethod
    def boosting(self, **settings: Any) -> Any:
        """Unfitted histogram boosting with these settings, whose `predict` gives means or classes."""


class Distribution(Family):
    """A family of numeric responses. `dispersion` is the value of the scenario's key `dispersion_key`."""

    dispersion_key: ClassVar[str | None] = None
    default_dispersion: ClassVar[float | None] = None  # None if a scenario must give that key
    valid_means: ClassVar[str]  # completes "A mean must be …"

    @abstractmethod
    def allows_mean(self, mean: np.ndarray) -> np.ndarray:
        """Whether a response can be drawn around each of these means."""

    def exposed(self, dispersion: Dispersion, exposure: np.ndarray) -> Dispersion:
        """The dispersion of a response over its exposure, whose variance is one unit's over the exposure.

        For a family without a key for its noise, that is the exposure itself.
        """
        return dispersion * exposure

    @abstractmethod
    def draw(self, mean: np.ndarray, dispersion: Dispersion, rng: np.random.Generator) -> np.ndarray:
        """One response for each mean."""

    @abstractmethod
    def variance(self, mean: float, dispersion: float) -> float:
        """The variance of a response with this mean."""

    @abstractmethod
    def residual_error(self, mean: np.ndarray, dispersion: Dispersion) -> np.ndarray:
        """The true model's expected loss at each of these means."""

    def probabilities(self, mean: np.ndarray) -> np.ndarray | None:
        """P(Y = 0), P(Y = 1), … for each mean, if the response takes few enough values to list."""
        return None
