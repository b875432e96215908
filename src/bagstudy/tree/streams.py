"""Random numbers inside compiled code. SplitMix64 gives the i-th number of a stream without the others."""

import numpy as np

from bagstudy.compiled import inline

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def _mix(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline
def branch(stream: np.uint64, i: int) -> np.uint64:
    """The stream's i-th number, which can name a stream in turn."""
    return _mix(stream + np.uint64(i + 1) * GOLDEN)


@inline
def of_seed(seed: np.uint64) -> tuple[np.uint64, np.uint64]:
    """A tree's two streams: one draws its rows, the other breaks its ties."""
    rows = _mix(_mix(seed) + GOLDEN)
    return rows, _mix(rows)


@inline
def uniform(stream: np.uint64, i: int) -> float:
    return np.int64(branch(stream, i) >> np.uint64(11)) * 2.0**-53


@inline
def below(stream: np.uint64, i: int, n: int) -> int:
    return int(uniform(stream, i) * n)
