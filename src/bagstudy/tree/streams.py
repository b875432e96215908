"""Random numbers inside compiled code: SplitMix64, whose whole state is one integer."""

import math

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step

Stream = NDArray[np.uint64]  # one element: the state

ROWS, TIES = 1, 2  # what a stream is for
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def mix(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline
def start(stream: Stream, seed: np.uint64, purpose: int) -> None:
    stream[0] = mix(mix(seed) + np.uint64(purpose) * GOLDEN)


@inline
def bits(stream: Stream) -> np.uint64:
    stream[0] += GOLDEN
    return mix(stream[0])


@inline
def uniform(stream: Stream) -> float:
    return np.int64(bits(stream) >> np.uint64(11)) * 2.0**-53


@inline
def below(stream: Stream, n: int) -> int:
    return int(uniform(stream) * n)


@step
def shuffle(stream: Stream, items: NDArray) -> None:
    for i in range(1, len(items)):
        j = below(stream, i + 1)
        items[i], items[j] = items[j], items[i]


@inline
def log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@step
def share(stream: Stream, size: int, own: int, others: int, replace: bool) -> int:
    """How many of `size` draws from `own + others` rows hit the own ones: binomial or hypergeometric.

    Inverts the distribution outwards from its mode, by P(k + 1) / P(k) = (size - k) / (k + 1) * odds(k),
    where odds(k) is own / others with replacement, and (own - k) / (others - size + k + 1) without.
    """
    if own == 0 or size == 0:
        return 0
    if others == 0:
        return size
    rows, used = own + others, 0.0 if replace else 1.0
    mode = int((size + 1.0) * (own + used) / (rows + 2 * used))
    if replace:
        log_p = log_choose(size, mode) + mode * math.log(own / rows) + (size - mode) * math.log(others / rows)
    else:
        log_p = log_choose(own, mode) + log_choose(others, size - mode) - log_choose(rows, size)
    p_up = p_down = math.exp(log_p)
    up = down = mode
    rest = uniform(stream) - p_up
    while rest >= 0 and p_up + p_down > 0:
        p_up *= (size - up) * (own - used * up) / ((up + 1) * (others - used * (size - up - 1)))
        up += 1
        rest -= p_up
        if rest < 0:
            return up
        p_down *= down * (others - used * (size - down)) / ((size - down + 1) * (own - used * (down - 1)))
        down -= 1
        rest -= p_down
        if rest < 0:
            return down
    return mode
