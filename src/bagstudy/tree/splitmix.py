"""Random numbers inside compiled code, by SplitMix64.

The i-th number of the stream with key k is mix(k + (i + 1)·GOLDEN). So a stream has no state, and any of its
numbers can be computed without the earlier ones.
"""

import numpy as np

from bagstudy.compiled import inline

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def _mix(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline
def nth(stream: np.uint64, i: int) -> np.uint64:
    """The stream's i-th 64-bit number. It can serve as the key of another stream."""
    return _mix(stream + np.uint64(i + 1) * GOLDEN)


@inline
def streams_of(seed: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The keys of a tree's two streams: one draws its rows, and the other breaks ties between features."""
    rows = _mix(_mix(seed) + GOLDEN)
    return rows, _mix(rows)


@inline
def uniform(stream: np.uint64, i: int) -> float:
    """The stream's i-th number, as a float in [0, 1)."""
    return np.int64(nth(stream, i) >> np.uint64(11)) * 2.0**-53


@inline
def below(stream: np.uint64, i: int, n: int) -> int:
    """The stream's i-th number, as an integer from 0 to n - 1."""
    return int(uniform(stream, i) * n)
