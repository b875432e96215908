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


class Parent(NamedTuple):
    """The sums and the mean of the node that is split."""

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
def parent_sums(weight: float, total: float) -> Parent:
    return Parent(weight, total, total / weight)


@inline
def gain(family: int, weight: float, total: float, parent: Parent) -> float:
    """The drop in deviance from a split whose one child has these sums; -∞ if the other child is empty."""
    if weight >= parent.weight:
        return -math.inf
    if family == NORMAL:
        return (total - weight * parent.mean) ** 2 * parent.weight / (weight * (parent.weight - weight))
    rest = deviance(family, parent.weight - weight, parent.total - total, parent.mean)
    return max(deviance(family, weight, total, parent.mean) + rest, 0.0)


@inline
def gain_bound(family: int, weight: Lanes, total: Lanes, parent: Parent) -> Lanes:
    """At least the gain, without a logarithm. For the normal family it is the gain.

    Both children miss their expected totals by the same excess, and each one's deviance is at most
    excess² over `_variance`.
    """
    excess = total - weight * parent.mean
    if family == NORMAL:
        return excess * excess * parent.weight / (weight * (parent.weight - weight))
    left = _variance(family, weight, total, parent.mean)
    right = _variance(family, parent.weight - weight, max(parent.total - total, 0.0), parent.mean)
    return excess * excess * (left + right) / (left * right)


@inline
def _variance(family: int, weight: Lanes, total: Lanes, mu: float) -> Lanes:
    """Roughly the variance of a child's total, lowered so that excess² over it bounds the child's deviance.

    With r the child's mean over mu, it follows from two bounds that are tight near r = 1.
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
