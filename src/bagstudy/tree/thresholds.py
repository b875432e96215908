"""The threshold between two neighbouring values of a feature, low < high.

A new value can lie exactly midway, as the age 21 does between 20 and 22, and then it goes left. In another
unit all three numbers are rounded, and the new value can come out just above the midpoint. So a tree stores

    threshold = midpoint + TOLERANCE · size,     where size = (|low| + |high|) / 2

and every value within rounding error of the midpoint goes left, whatever the unit.
"""

import math

import numpy as np

from bagstudy.compiled import inline

TOLERANCE = 2.0**-49  # 8 to 16 units in the last place, which covers several roundings of each number
MAX_WHOLE_GAP = 2.0**31  # far larger floats are whole numbers merely because they were rounded


@inline
def between(low: float, high: float) -> float:
    """A threshold with low ≤ threshold < high. It is infinite if `high` is, which stands for missing.

    If the signs differ, `size` exceeds |midpoint| to allow for cancellation. Whole numbers and opposite
    numbers cancel exactly, so they use |midpoint|, and `without_tolerance` can restore it.
    """
    midpoint = low / 2 + high / 2
    are_whole = low == np.floor(low) and high == np.floor(high) and high - low < MAX_WHOLE_GAP
    size = abs(midpoint) if are_whole or low == -high else abs(low) / 2 + abs(high) / 2
    raised = midpoint + TOLERANCE * size
    if low <= raised < high or high == np.inf:
        return raised
    return midpoint if low <= midpoint < high else low


def without_tolerance(threshold: float) -> float:
    """The exact midpoint, such as 2.5, if it lies between whole numbers. Other thresholds stay as stored."""
    if not math.isfinite(2 * threshold):
        return threshold
    midpoint = round(2 * (threshold - TOLERANCE * abs(threshold))) / 2
    return midpoint if midpoint + TOLERANCE * abs(midpoint) == threshold else threshold
