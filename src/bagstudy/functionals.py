"""Bagging in closed form, for the statistics of Buja and Stuetzle's theory.

A functional T(F) = ∫ψ₁ dF + ∬ψ₂ dF dF + ∭ψ₃ dF dF dF is estimated by its plug-in statistic T(Fₙ).
The average of T over *all* resamples is again a plug-in statistic, with other kernels.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Kernel = Callable[..., Any]
_VALUES_AT_ONCE = 2**16  # kernel values per call, few enough to stay in the processor's cache

# The ways in which a kernel's arguments can coincide, by its order and the number of distinct arguments.
_PATTERNS: dict[tuple[int, int], list[tuple[int, ...]]] = {
    (1, 1): [(0,)],
    (2, 2): [(0, 1)],
    (2, 1): [(0, 0)],
    (3, 3): [(0, 1, 2)],
    (3, 2): [(0, 0, 1), (0, 1, 0), (1, 0, 0)],
    (3, 1): [(0, 0, 0)],
}


@dataclass(frozen=True)
class Functional:
    """Kernels of one, two and three arguments. They need not be symmetric, and any may be left out.

    A kernel gets numpy arrays that broadcast against each other. Where observations are rows of a
    matrix, the last axis holds their columns.
    """

    psi1: Kernel | None = None
    psi2: Kernel | None = None
    psi3: Kernel | None = None

    def plug_in(self, sample: ArrayLike, counts: ArrayLike | None = None) -> Any:
        """T(Fₙ). `counts` says how often each observation occurs; each row of it is a sample of its own."""
        values, shares, _ = _distribution(sample, counts)
        terms = [_average(kernel, order, values, shares) for order, kernel in self._kernels().items()]
        return sum(terms, np.zeros(shares.shape[:-1]))[()]

    def bagged(
        self,
        sample: ArrayLike,
        size: int | Sequence[int],
        replace: bool | Sequence[bool] = True,
        counts: ArrayLike | None = None,
    ) -> Any:
        """The mean of T over all resamples of `size`. Lists of sizes or ways give a result for each."""
        values, shares, n = _distribution(sample, counts)
        sizes, ways = np.broadcast_arrays(size, replace)
        weights = [
            _weights(n, m, way) for m, way in zip(sizes.ravel().tolist(), ways.ravel().tolist(), strict=True)
        ]
        total = np.zeros((len(weights), *shares.shape[:-1]))
        for key, kernel in self._contractions():
            total += np.multiply.outer(
                [weight[key] for weight in weights], _average(kernel, key[1], values, shares)
            )
        return total.reshape(sizes.shape + shares.shape[:-1])[()]

    def bagged_kernels(self, n: int, size: int, replace: bool = True) -> "Functional":
        """The functional whose plug-in statistic, on any sample of n, is this one's bagged value."""
        weights = _weights(n, size, replace)

        def of_order(order: int) -> Kernel | None:
            terms = [(weights[key], kernel) for key, kernel in self._contractions() if key[1] == order]
            return (lambda *x: sum(weight * kernel(*x) for weight, kernel in terms)) if terms else None

        return Functional(of_order(1), of_order(2), of_order(3))

    def _kernels(self) -> dict[int, Kernel]:
        return {
            order: kernel
            for order, kernel in enumerate((self.psi1, self.psi2, self.psi3), 1)
            if kernel is not None
        }

    def _contractions(self) -> Iterator[tuple[tuple[int, int], Kernel]]:
        """Each kernel with some of its arguments made to coincide."""
        kernels = self._kernels()
        for (order, distinct), patterns in _PATTERNS.items():
            for pattern in patterns if order in kernels else []:
                yield (order, distinct), partial(_coinciding, kernels[order], pattern)


def _coinciding(kernel: Kernel, pattern: tuple[int, ...], *x: np.ndarray) -> Any:
    return kernel(*(x[i] for i in pattern))


def _weights(n: int, m: int, replace: bool) -> dict[tuple[int, int], float]:
    """The weight of each contraction, from the factorial moments of the resample's counts.

    Of the mᵏ index tuples in a term of order k, m(m−1)…(m−j+1) have j distinct indices in a given pattern.
    With replacement those are j independent draws from the sample. Without, they are j different
    observations, and a sum over different ones is the sum over all, less the sums where some coincide.
    """
    if int(m) != m or m < 1 or (m > n and not replace):
        raise ValueError(f"size must be a whole number from 1{'' if replace else f' to n = {n}'}, not {m!r}")
    share = {(k, j): math.perm(int(m), j) / int(m) ** k for k, j in _PATTERNS}
    if replace:
        return share
    each = {(k, j): share[k, j] / max(math.perm(n, j), 1) for k, j in _PATTERNS}
    each[2, 1] -= each[2, 2]
    each[3, 1] -= 3 * each[3, 2] - 2 * each[3, 3]
    each[3, 2] -= each[3, 3]
    return {(k, j): each[k, j] * n**j for k, j in _PATTERNS}


def _distribution(sample: ArrayLike, counts: ArrayLike | None) -> tuple[np.ndarray, np.ndarray, int]:
    """The values, their shares, and the sample size. Tied observations are merged."""
    values = np.asarray(sample, dtype=float)
    if values.ndim not in (1, 2) or not values.size or not np.isfinite(values).all():
        raise ValueError(
            "the sample must be a list or a matrix of finite numbers, with at least one observation"
        )
    if counts is None:
        values, counts = np.unique(values, axis=0, return_counts=True)
    counts = np.asarray(counts)
    if (
        counts.ndim not in (1, 2)
        or counts.shape[-1] != len(values)
        or (counts < 0).any()
        or (counts % 1).any()
    ):
        raise ValueError("counts must hold a whole number of at least 0 for each observation")
    sizes = counts.sum(axis=-1)
    if sizes.min() < 1 or sizes.min() != sizes.max():
        raise ValueError("each row of counts must have the same, positive sum")
    return values, counts / sizes.max(), int(sizes.max())


def _average(kernel: Kernel, order: int, values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The kernel's mean over all tuples of observations, for each row of `shares`."""
    count, weights = len(values), np.atleast_2d(shares).T
    if order == 1:
        means = np.broadcast_to(kernel(values), count) @ weights
    elif order == 2:
        means = np.zeros(weights.shape[1])
        step = max(1, _VALUES_AT_ONCE // count)
        for rows in (slice(start, start + step) for start in range(0, count, step)):
            table = np.broadcast_to(kernel(values[rows, None], values[None]), (len(values[rows]), count))
            means += np.einsum("is,is->s", table @ weights, weights[rows])
    else:
        means = sum(
            weight * _average(partial(kernel, x), 2, values, weights.T)
            for x, weight in zip(values, weights, strict=True)
        )
    return np.reshape(means, shares.shape[:-1])
