"""Balance probabilities by a factor on their odds, which keeps them between 0 and 1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree.shrinkage import MARGIN

MOST_STEPS = 100
LAST_STEP = 1e-7  # the error after a step is at most about its square


@inline
def balanced(value: Any, factor: Any, on_odds: bool) -> Any:
    """The value times the factor, or the probability whose odds are that many times the value's."""
    scaled = value * factor
    if on_odds:
        return np.minimum(np.maximum(scaled / (scaled + (1 - value)), MARGIN), 1 - MARGIN)
    return scaled


@inline
def odds_factor(leaves: NDArray, events: float) -> float:
    """The factor f at which the leaves predict this many events. A leaf's total is what it predicts at f = 1.

    The predicted events T are concave in f, and the other trials are concave in 1 / f. So Newton's method
    never overshoots, in f while T is too low and in 1 / f while it is too high. f·dT/df = Σ weight·p·(1 - p).
    """
    factor = 1.0
    for _ in range(MOST_STEPS):
        predicted = slope = 0.0
        for leaf in leaves:
            scaled = factor * leaf["total"]
            p = scaled / (scaled + (leaf["weight"] - leaf["total"]))
            predicted, slope = predicted + leaf["weight"] * p, slope + leaf["weight"] * p * (1 - p)
        step = abs(events - predicted) / slope if slope > 0 else 0.0
        factor = factor * (1 + step) if predicted < events else factor / (1 + step)
        if step < LAST_STEP:
            break
    return factor
