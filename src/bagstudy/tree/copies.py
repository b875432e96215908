"""Draw from rows that stand for many copies, in a time that does not grow with the number of copies.

First every row gets an independent count: Poisson with replacement, binomial without, at a rate that
usually leaves their sum a little short. Given that sum, the counts are exactly a resample of that size.
Single draws then fill it up. If the sum is too large, the first step is repeated.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, kernel, step
from bagstudy.tree import streams
from bagstudy.tree.machine import choose


class Laws(NamedTuple):
    """The distribution functions of the first step, one for each distinct number of copies."""

    of_row: NDArray[np.int64]
    least: NDArray[np.int64]  # per law: the count that its table starts at
    offsets: NDArray[np.int64]  # law j has cumulative[offsets[j] : offsets[j + 1]]
    cumulative: NDArray[np.float64]  # up to a factor
    ends: NDArray[np.float64]  # per row: the copies of all rows up to it


NO_LAWS = Laws(*[np.empty(0, dtype) for dtype in ("i8", "i8", "i8", "f8", "f8")])


def tabulate(copies: NDArray[np.int64], size: int, replace: bool) -> Laws:
    """Tables that reach eight standard deviations and 16 counts each way: all but 1e-15 of each law."""
    distinct, of_row = np.unique(copies, return_inverse=True)
    rate = max(size - 1.5 * math.sqrt(size), 0) / copies.sum()
    mean = rate * distinct
    reach = 8 * np.sqrt(mean) + 16
    least = np.maximum(mean - reach, 0).astype(np.int64)
    offsets = np.append(0, np.cumsum((mean + reach).astype(np.int64) + 1 - least))
    laws = Laws(of_row, least, offsets, np.empty(offsets[-1]), copies.cumsum(dtype=np.float64))
    _accumulate(laws, distinct, rate, replace)
    return laws


@kernel
def _accumulate(laws: Laws, distinct: NDArray[np.int64], rate: float, replace: bool) -> None:
    """For c copies, P(k + 1) / P(k) is rate·c / (k + 1), or rate / (1 - rate) · (c - k) / (k + 1)."""
    for law in range(len(distinct)):
        k, chance, below = laws.least[law], 1.0, 0.0
        for at in range(laws.offsets[law], laws.offsets[law + 1]):
            below += chance
            laws.cumulative[at] = below
            chance *= rate * (distinct[law] if replace else (distinct[law] - k) / (1 - rate)) / (k + 1)
            k += 1


@step
def draw_copies(laws: Laws, size: int, replace: bool, stream: np.uint64, counts: NDArray) -> None:
    drawn, used = size + 1, 0
    while drawn > size:
        drawn = 0
        for row in range(len(counts)):
            law = laws.of_row[row]
            table = laws.cumulative[laws.offsets[law] : laws.offsets[law + 1]]
            counts[row] = laws.least[law] + _find(table, streams.uniform(stream, used + row) * table[-1])
            drawn += counts[row]
        used += len(counts)
    while drawn < size:
        copy = streams.uniform(stream, used) * laws.ends[-1]
        row = _find(laws.ends, copy)
        is_free = replace or copy < laws.ends[row] - counts[row]  # the last copies are the drawn ones
        counts[row] += is_free
        drawn += is_free
        used += 1


@inline
def _find(ascending: NDArray[np.float64], value: float) -> int:
    """The first place that holds more than the value, by a bisection without branches."""
    place, span = 0, len(ascending)
    while span > 1:
        half = span >> 1
        place = choose(ascending[np.uint64(place + half - 1)] <= value, place + half, place)
        span -= half
    return place
