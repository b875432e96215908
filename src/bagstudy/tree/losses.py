"""The losses. Each sees a set of rows through two sums: weight w = Σ exposure, total s = Σ exposure·y.

Up to a term that no split changes, the deviance of predicting μ for such a set is

    normal    w·μ² - 2·s·μ
    Poisson   2·(w·μ - s·ln μ)
    gamma     2·(s/μ + w·ln μ)
    Tweedie   2·μ^(1 - p)·(w·μ / (2 - p) + s / (p - 1))
    binomial  Poisson's for the s events at μ, plus Poisson's for the w - s other trials at 1 - μ

Deviances, gains and bounds are in multiples of `unit(μ)`, so that a search raises μ to no power.
"""

import math
from typing import NamedTuple

from bagstudy.compiled import inline
from bagstudy.families.deviances import tweedie_of_ratio
from bagstudy.families.family import BINOMIAL, GAMMA, NORMAL, POISSON, TWEEDIE
from bagstudy.tree.lanes import Lanes

RESIDUE = 1e-12  # a smaller share of a node's total is rounding
LEAST_SHARE = 2.0**-53  # stands in for 1 - μ, where rounding has made that 0 or less


class Loss(NamedTuple):
    family: int
    power: float  # Tweedie only


class Parent(NamedTuple):
    """The sums and the mean of the node that is split."""

    weight: float
    total: float
    mean: float


@inline
def unit(loss: Loss, mu: float) -> float:
    """μ^(1 - p) for Tweedie, and otherwise 1."""
    return math.exp((1 - loss.power) * math.log(mu)) if loss.family == TWEEDIE and mu > 0 else 1.0


@inline
def deviance(loss: Loss, weight: float, total: float, mu: float) -> float:
    """The deviance of predicting mu, above that of predicting the set's own mean."""
    expected = weight * mu
    excess = total - expected
    if loss.family == NORMAL:
        return excess * excess / weight
    if loss.family == POISSON:
        return 2 * expected if total <= 0 else 2 * (total * _log_ratio(total, expected) - excess)
    if loss.family == TWEEDIE:
        return expected * tweedie_of_ratio(loss.power, total / expected if total > 0 else 0.0)
    if loss.family == BINOMIAL:
        return _count_deviance(total, expected) + _count_deviance(weight - total, weight * _complement(mu))
    return 0.0 if total <= 0 else 2 * weight * (excess / expected - _log_ratio(total, expected))


@inline
def _log_ratio(total: float, expected: float) -> float:
    return math.log1p((total - expected) / expected) if 2 * total > expected else math.log(total / expected)


@inline
def _count_deviance(total: float, expected: float) -> float:
    """Poisson's deviance from the ratio alone, which is quicker than `_log_ratio`."""
    ratio = total / expected
    return 2 * expected * (ratio * math.log(ratio) - (ratio - 1) if total > 0 else 1.0)


@inline
def _complement(mu: float) -> float:
    return max(1 - mu, LEAST_SHARE)


@inline
def parent_sums(weight: float, total: float) -> Parent:
    return Parent(weight, total, total / weight)


@inline
def gain(loss: Loss, weight: float, total: float, parent: Parent) -> float:
    """The drop in deviance from a split whose one child has these sums; -∞ if the other child is empty."""
    if weight >= parent.weight:
        return -math.inf
    if loss.family == NORMAL:
        return _normal_gain(weight, total, parent)
    other = parent.total - total
    if loss.family == TWEEDIE:  # r^(2 - p) would magnify what subtraction leaves of a total of 0
        least = RESIDUE * parent.total
        total, other = total if total > least else 0.0, other if other > least else 0.0
    rest = deviance(loss, parent.weight - weight, other, parent.mean)
    return max(deviance(loss, weight, total, parent.mean) + rest, 0.0)


@inline
def _normal_gain(weight: Lanes, total: Lanes, parent: Parent) -> Lanes:
    """Of one cut, or of a vector of them."""
    excess = total - weight * parent.mean
    return excess * excess * parent.weight / (weight * (parent.weight - weight))


class Slopes(NamedTuple):
    """A child's loose variance is weight·w + min(below·e, above·e), for its weight w and its excess e."""

    weight: float
    below: float
    above: float


@inline
def slopes(loss: Loss, mu: float) -> Slopes:
    """From the loose Q of `_power_variance`. The binomial uses 1 / a + 1 / b ≤ w / (a·b)."""
    if loss.family == NORMAL:
        return Slopes(1.0, 0.0, 0.0)
    if loss.family == BINOMIAL:
        return Slopes(mu * _complement(mu), 0.5 * _complement(mu), -0.5 * mu)
    power, scale = _power(loss), mu if loss.family == GAMMA else 1.0
    return Slopes(scale * mu, scale * 0.5 * power, scale * 0.5 * (power - 1))


@inline
def loose_bound(slope: Slopes, weight: Lanes, total: Lanes, parent: Parent) -> Lanes:
    """Like `gain_bound`, in half the time. The children's variances add up to at most the parent's."""
    excess, own, whole = total - weight * parent.mean, weight * slope.weight, parent.weight * slope.weight
    a, b = excess * slope.below, excess * slope.above
    return excess * excess * whole / max((own + min(a, b)) * (whole - own - max(a, b)), 0.0)


@inline
def gain_bound(loss: Loss, weight: Lanes, total: Lanes, parent: Parent) -> Lanes:
    """At least the gain, without a logarithm. For the normal family it is the gain.

    Both children miss their expected totals by the same excess, and each one's deviance is at most
    excess² over `_variance`.
    """
    if loss.family == NORMAL:
        return _normal_gain(weight, total, parent)
    excess = total - weight * parent.mean
    left = _variance(loss, weight, total, parent.mean)
    right = _variance(loss, parent.weight - weight, max(parent.total - total, 0.0), parent.mean)
    return excess * excess * (left + right) / (left * right)


@inline
def _variance(loss: Loss, weight: Lanes, total: Lanes, mu: float) -> Lanes:
    """Roughly the variance of a child's total, lowered so that excess² over it bounds the child's deviance.

    The binomial deviance is the sum of two of Poisson's, so 1 / a + 1 / b takes the place of 1 / variance.
    """
    a = _power_variance(_power(loss), weight * mu, total)
    if loss.family == BINOMIAL:
        b = _power_variance(1.0, weight * _complement(mu), max(weight - total, 0.0))
        return a * b / (a + b)
    return a * (mu if loss.family == GAMMA else 1.0)


@inline
def _power(loss: Loss) -> float:
    return loss.power if loss.family == TWEEDIE else 2.0 if loss.family == GAMMA else 1.0


@inline
def _power_variance(p: float, expected: Lanes, total: Lanes) -> Lanes:
    """`_variance`, over μ^(p - 1), under the variance μᵖ with p from 1 (Poisson) to 2 (gamma).

    With r = total / expected, the deviance is w·μ^(2 - p)·D(r), where D(r) = 2·∫ (r - t)·t⁻ᵖ dt from 1 to r.
    For r ≤ 1 and x = 1 - r, D(r) ≤ x² / Q(x), with either of

        loose   Q = 1 - x·p / 2
        tight   Q = 1 - x·p / 3 - x²·c - x³·(p / 6 - c),     where c = p·(3 - p) / 36.

    Proof. Expanding t⁻ᵖ gives D = x²·Σ cₖ·xᵏ, with c₀ = 1 and the rising ratios cₖ / cₖ₋₁ = (p + k - 1) /
    (k + 2). In Q·D / x² = 1 + Σ dₖ·xᵏ, the tight Q makes d₁ and d₂ zero. For the other terms dₖ / cₖ rises
    with k, so they are negative up to some k = m and positive after it, and their sum over xᵐ rises with x.
    At x = 1 it is 0, since D(0) = 2 / (2 - p). So it is at most 0 for x ≤ 1; p = 2 follows as a limit.
    For r ≥ 1, D(r) is r times the D(1 / r) of the power 3 - p.
    """
    excess = total - expected
    loose = expected + min(0.5 * p * excess, 0.5 * (p - 1) * excess)
    share = excess / max(expected, total)  # -x for r ≤ 1, and the x of 1 / r otherwise
    first = max(-p * (1 / 6) * share, (3 - p) * (1 / 6) * share)
    more = first * (1.0 + max(share, 0.0 - share)) - p * (3 - p) * (1 / 36) * share * share
    return loose + min(expected, total) * more
