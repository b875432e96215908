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
from bagstudy.tree import splitmix
from bagstudy.tree.intrinsics import select


class CountCdfs(NamedTuple):
    """The cumulative distribution function (cdf) of a row's first count, per distinct number of copies."""

    of_row: NDArray[np.int64]  # per row: the index of its cdf
    lowest: NDArray[np.int64]  # per cdf: the count that its table starts at
    offsets: NDArray[np.int64]  # cdf j is cumulative[offsets[j] : offsets[j + 1]]
    cumulative: NDArray[np.float64]  # not normalised: divide by a cdf's last entry
    ends: NDArray[np.float64]  # the cumulative sum of the rows' copies


NO_CDFS = CountCdfs(*[np.empty(0, dtype) for dtype in ("i8", "i8", "i8", "f8", "f8")])


def tabulate(copies: NDArray[np.int64], size: int, replace: bool) -> CountCdfs:
    """Tabulate each cdf within 8 standard deviations + 16 of its mean, which leaves out less than 1e-15."""
    distinct, of_row = np.unique(copies, return_inverse=True)
    rate = max(size - 1.5 * math.sqrt(size), 0) / copies.sum()
    mean = rate * distinct
    half_width = 8 * np.sqrt(mean) + 16
    lowest = np.maximum(mean - half_width, 0).astype(np.int64)
    offsets = np.append(0, np.cumsum((mean + half_width).astype(np.int64) + 1 - lowest))
    cdfs = CountCdfs(of_row, lowest, offsets, np.empty(offsets[-1]), copies.cumsum(dtype=np.float64))
    _accumulate(cdfs, distinct, rate, replace)
    return cdfs


@kernel
def _accumulate(cdfs: CountCdfs, distinct: NDArray[np.int64], rate: float, replace: bool) -> None:
    """For c copies, P(k + 1) / P(k) is rate·c / (k + 1), or rate / (1 - rate) · (c - k) / (k + 1)."""
    for cdf in range(len(distinct)):
        k, probability, below = cdfs.lowest[cdf], 1.0, 0.0
        for at in range(cdfs.offsets[cdf], cdfs.offsets[cdf + 1]):
            below += probability
            cdfs.cumulative[at] = below
            probability *= rate * (distinct[cdf] if replace else (distinct[cdf] - k) / (1 - rate)) / (k + 1)
            k += 1


@step
def draw_copies(cdfs: CountCdfs, size: int, replace: bool, stream: np.uint64, counts: NDArray) -> None:
    """Fill `counts` with a resample: independent counts by inverting the cdfs, then single draws."""
    drawn, used = size + 1, 0
    while drawn > size:
        drawn = 0
        for row in range(len(counts)):
            cdf = cdfs.of_row[row]
            table = cdfs.cumulative[cdfs.offsets[cdf] : cdfs.offsets[cdf + 1]]
            counts[row] = cdfs.lowest[cdf] + _search_sorted(
                table, splitmix.uniform(stream, used + row) * table[-1]
            )
            drawn += counts[row]
        used += len(counts)
    while drawn < size:
        copy = splitmix.uniform(stream, used) * cdfs.ends[-1]
        row = _search_sorted(cdfs.ends, copy)
        is_free = replace or copy < cdfs.ends[row] - counts[row]  # the last copies are the drawn ones
        counts[row] += is_free
        drawn += is_free
        used += 1


@inline
def _search_sorted(ascending: NDArray[np.float64], value: float) -> int:
    """The first position that holds more than the value, by a binary search without branches."""
    position, span = 0, len(ascending)
    while span > 1:
        half = span >> 1
        position = select(ascending[np.uint64(position + half - 1)] <= value, position + half, position)
        span -= half
    return position
