"""The three losses. Each sees a set of rows through two sums: weight w = Σ exposure, total s = Σ exposure·y.

Up to a term that no split changes, the deviance of predicting μ for such a set is

    normal    w·μ² - 2·s·μ
    Poisson   2·(w·μ - s·ln μ)
    gamma     2·(s/μ + w·ln μ)
"""

import math
from typing import NamedTuple

from bagstudy.compiled import inline
from bagstudy.families.family import NORMAL, POISSON
from bagstudy.tree.lanes import Lanes


class Whole(NamedTuple):
    """The set that a split parts."""

    weight: float
    total: float
    mean: float


@inline
def deviance(family: int, weight: float, total: float, mu: float) -> float:
    """The deviance of predicting mu, above that of predicting the set's own mean."""
    expected = weight * mu
    excess = total - expected
    if family == NORMAL:
        return excess * excess / weight
    if total <= 0:
        return 2 * expected if family == POISSON else 0.0
    log_ratio = math.log1p(excess / expected) if 2 * total > expected else math.log(total / expected)
    if family == POISSON:
        return 2 * (total * log_ratio - excess)
    return 2 * weight * (excess / expected - log_ratio)


@inline
def whole(weight: float, total: float) -> Whole:
    return Whole(weight, total, total / weight)


@inline
def gain(family: int, weight: float, total: float, whole: Whole) -> float:
    """The drop in deviance when a part with these sums is split from the whole; -∞ if it is all of it."""
    if weight >= whole.weight:
        return -math.inf
    if family == NORMAL:
        return (total - weight * whole.mean) ** 2 * whole.weight / (weight * (whole.weight - weight))
    rest = deviance(family, whole.weight - weight, whole.total - total, whole.mean)
    return max(deviance(family, weight, total, whole.mean) + rest, 0.0)


@inline
def gain_bound(family: int, weight: Lanes, total: Lanes, whole: Whole) -> Lanes:
    """At least the gain, without a logarithm. For the normal family it is the gain.

    Both parts miss their expected totals by the same excess, and each one's deviance is at most
    excess² over its spread.
    """
    excess = total - weight * whole.mean
    if family == NORMAL:
        return excess * excess * whole.weight / (weight * (whole.weight - weight))
    left = _spread(family, weight, total, whole.mean)
    right = _spread(family, whole.weight - weight, max(whole.total - total, 0.0), whole.mean)
    return excess * excess * (left + right) / (left * right)


@inline
def _spread(family: int, weight: Lanes, total: Lanes, mu: float) -> Lanes:
    """With r the part's mean over mu, these follow from two bounds that are tight near r = 1.

    Poisson: r·ln r - r + 1 ≤ (r - 1)² / (1 + min(r, 1)). Gamma: r - 1 - ln r ≤ (r - 1)² / (2·min(r, 1)).
    """
    expected = weight * mu
    if family == POISSON:
        return 0.5 * (expected + min(expected, total))
    return mu * min(expected, total)


@inline
def leaf_value(family: int, weight: float, total: float, prior: float, overall: float) -> float:
    """The mean; for Poisson, shrunk as if `prior` more claims had been seen at the overall rate."""
    if family == POISSON and overall > 0:
        return (total + prior) / (weight + prior / overall)
    return total / weight
