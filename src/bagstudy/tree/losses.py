"""The three losses. Each sees a set of rows through two sums: weight w = Σ exposure, total s = Σ exposure·y.

Up to a term that no split changes, the deviance of predicting μ for such a set is

    normal    w·μ² - 2·s·μ
    Poisson   2·(w·μ - s·ln μ)
    gamma     2·(s/μ + w·ln μ)
"""

import math

from bagstudy.compiled import inline

NORMAL, POISSON, GAMMA = range(3)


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
def spread(family: int, weight: float, total: float, mu: float) -> float:
    """A number v with deviance ≤ (total - weight·mu)² / v, which spares most cuts their logarithms.

    With r the set's mean over mu, r·ln r - r + 1 ≤ (r - 1)² / (1 + min(r, 1)) for Poisson, and
    r - 1 - ln r ≤ (r - 1)² / (2·min(r, 1)) for gamma. Both bounds are tight near r = 1.
    """
    if family == NORMAL:
        return weight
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
