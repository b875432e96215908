"""Sort a block of points by how they answer every question that some trees ask, all at once.

Each feature that the trees test has some sets of points. A category has a set per level, and one for unseen
levels. A number has a set per distinct threshold, of the points above it, after one that nothing reads. The
last set of either kind holds the points in which the feature is missing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.tree import point_sets
from bagstudy.tree.intrinsics import integer, select, unlikely
from bagstudy.tree.matrix import Matrix, entry

MOST_BUCKETS = 2**14
BUCKETS_PER_THRESHOLD = 16  # so that most values fall into a bucket without any
SCALE = np.dtype(
    [
        ("first", "i8"),  # the feature's first set
        ("missing", "i8"),  # and its last one, or `first` if it is not tested
        ("start", "i8"),  # its first entry in `Grades.below`
        ("buckets", "i8"),
        ("lowest", "f8"),
        ("density", "f8"),  # buckets per unit of the feature
    ]
)


class Grades(NamedTuple):
    """A number is placed among its thresholds by equal buckets, and then by a search inside its bucket."""

    scales: NDArray  # per feature
    thresholds: NDArray[np.float64]  # per set of a number: the threshold of the next set, or +∞
    below: NDArray[np.uint16]  # per bucket and one more: how many thresholds lie in earlier buckets
    sets: NDArray[np.uint64]
    values: NDArray[np.float64]  # per point of the block: its value of one feature,
    buckets: NDArray[np.int32]  # and the bucket of that


def empty_grades(levels: NDArray, splits: NDArray, points: int) -> Grades:
    """`splits` counts those on each feature. Set 0 belongs to no feature, and stays empty."""
    scales, sets = np.zeros(len(levels), SCALE), np.where(splits, np.where(levels, levels, splits) + 2, 0)
    scales["buckets"] = buckets = np.minimum(BUCKETS_PER_THRESHOLD * splits, min(MOST_BUCKETS, points))
    scales["first"], scales["start"] = 1 + sets.cumsum() - sets, (buckets + 1).cumsum() - (buckets + 1)
    scales["missing"] = scales["first"] + np.where(splits * levels, levels + 1, 0)
    size = 1 + int(sets.sum())
    return Grades(
        scales,
        np.full(size, np.inf),
        np.zeros(buckets.sum() + len(levels), np.uint16),
        point_sets.empty_sets(size),
        np.empty(point_sets.POINTS),
        np.empty(point_sets.POINTS, np.int32),
    )


@inline
def add_threshold(grades: Grades, feature: int, threshold: float) -> int:
    """Returns the set of the points above it. A feature's thresholds must come in ascending order."""
    scale = grades.scales[feature]
    end = max(scale["missing"] - 1, scale["first"])
    if end == scale["first"] or threshold > grades.thresholds[end - 1]:
        grades.thresholds[end] = threshold
        scale["missing"] = end + 2
    return scale["missing"] - 1


@step
def lay_buckets(grades: Grades, levels: NDArray) -> None:
    """Spread them over each number's thresholds. An infinite one only parts missing values from the rest."""
    for feature in range(len(levels)):
        scale = grades.scales[feature]
        if levels[feature] or not scale["buckets"]:
            continue
        thresholds = grades.thresholds[scale["first"] : scale["missing"] - 1]
        below = grades.below[scale["start"] :]
        finite = thresholds[: len(thresholds) - np.isinf(thresholds[-1])]
        lowest, highest = (finite[0], finite[-1]) if len(finite) else (0.0, 0.0)
        density = scale["buckets"] / (highest - lowest)
        scale["lowest"], scale["density"] = lowest, density if 0 < density < np.inf else 1.0
        for threshold in thresholds:
            below[_bucket(scale["lowest"], scale["density"], scale["buckets"], threshold) + 1] += 1
        for bucket in range(scale["buckets"]):
            below[bucket + 1] += below[bucket]


@inline
def _bucket(lowest: float, density: float, buckets: int, value: float) -> np.int32:
    """It never falls as the value rises, however that is rounded."""
    place = (value - lowest) * density
    return np.int32(min(place if place > 0 else 0.0, float(buckets - 1)))


@step
def grade(grades: Grades, levels: NDArray, x: Matrix, start: int, size: int) -> None:
    """Fill the sets with the points from `start` on."""
    sets, none = grades.sets, point_sets.all_if(False)
    for feature in range(len(levels)):
        scale = grades.scales[feature]
        first, missing = scale["first"], scale["missing"]
        if first == missing:
            continue
        for row in range(first, missing + 1):
            point_sets.store(sets, row, none)
        if levels[feature]:
            _grade_levels(sets[first : missing + 1], x, feature, start, size)
            continue
        _grade_numbers(grades, x, feature, start, size)
        above = none
        for row in range(missing - 1, first, -1):
            above = above | point_sets.load(sets, row)
            point_sets.store(sets, row, above)


@inline
def _grade_levels(sets: NDArray, x: Matrix, feature: int, start: int, size: int) -> None:
    unseen = len(sets) - 2
    for point in range(size):
        value = entry(x, start + point, feature)
        _add(sets, unseen + 1 if np.isnan(value) else int(value) if 0 <= value < unseen else unseen, point)


@inline
def _grade_numbers(grades: Grades, x: Matrix, feature: int, start: int, size: int) -> None:
    """Put each point into the set of the highest threshold below it, and no other."""
    scale = grades.scales[feature]
    lowest, density, buckets = scale["lowest"], scale["density"], scale["buckets"]
    sets = grades.sets[scale["first"] : scale["missing"] + 1]
    thresholds, below = grades.thresholds[scale["first"] :], grades.below[scale["start"] :]
    values, own = grades.values, grades.buckets
    for point in range(size):
        values[point] = entry(x, start + point, feature)
    for point in range(size):  # in a loop of its own, this takes vector instructions
        own[point] = _bucket(lowest, density, buckets, values[point])
    for point in range(size):
        value, bucket = values[point], np.uint64(own[point])
        rank = integer(below[bucket])
        rank += thresholds[np.uint64(rank)] < value
        if unlikely(thresholds[np.uint64(rank)] < value):
            rank = _search(thresholds, rank + 1, integer(below[bucket + np.uint64(1)]), value)
        _add(sets, select(np.isnan(value), len(sets) - 1, rank), point)


@inline
def _search(thresholds: NDArray, low: int, high: int, value: float) -> int:
    """The place of the first threshold that is not below the value, which lies from `low` to `high`."""
    while low < high:
        middle = (low + high) >> 1
        is_above = thresholds[np.uint64(middle)] < value
        low, high = select(is_above, middle + 1, low), select(is_above, high, middle)
    return low


@inline
def _add(sets: NDArray, row: int, point: int) -> None:
    sets.flat[np.uint64(point_sets.WORDS * row + (point >> 6))] |= np.uint64(1) << np.uint64(point & 63)
