"""Averages over replicates and points, together with their leave-one-out variants."""

import numpy as np

from bagstudy.measures.estimate import Estimate
from bagstudy.sources.samples import Sample


class Jackknife:
    """Every array that this returns has the variants on its first axis: the estimate itself, then one
    without each group of replicates, then one without each set of points. Formulas apply to all at once.
    """

    def __init__(self, counts: np.ndarray, points: Sample, source: str, half: int | None = None) -> None:
        assert points.blocks is not None
        used = np.ones(len(counts)) if half is None else np.arange(len(counts)) % 2 == half
        sets = int(points.blocks[-1]) + 1
        without_group = (used * (1 - np.eye(len(counts))))[used > 0]
        without_set = 1 - np.eye(sets) if sets > 1 else np.empty((0, 1))
        self._source, self._cut = source, 1 + len(without_group)
        self._groups = np.vstack([used, without_group, np.tile(used, (len(without_set), 1))])
        self._sets = np.vstack([np.ones((self._cut, sets)), without_set])
        weights = self._sets[:, points.blocks] * points.weight
        self._mass = weights.sum(axis=1)
        self._weights = weights / self._mass[:, None]
        self.replicates = self._groups @ counts
        self._used, self._counts = used > 0, counts[used > 0]

    def over_replicates(self, sums: np.ndarray) -> np.ndarray:
        """From [group, …] sums to [variant, …] means."""
        return (np.tensordot(self._groups, sums, axes=1).T / self.replicates).T

    def over_both(self, sums: np.ndarray) -> np.ndarray:
        """From [group, …, set] sums of weighted losses to [variant, …] means."""
        return np.einsum("v...k,vk->v...", self.over_replicates(sums), self._sets / self._mass[:, None])

    def over_points(self, values: np.ndarray) -> np.ndarray:
        """From [variant, point] or [point] values to [variant] means."""
        return (values * self._weights).sum(axis=1)

    def unbiased(self, of_mean: np.ndarray, of_each: np.ndarray) -> np.ndarray:
        """The loss of the expected prediction, from that of the mean of R replicates and that of one.

        The mean still carries 1/R of the variance, so E[of_mean] = bias + (E[of_each] − bias) / R.
        """
        count = np.where(self.replicates > 1, self.replicates, np.nan)
        return ((of_mean.T * count - of_each.T) / (count - 1)).T

    def least_error_of_bias(self, sums: np.ndarray) -> float:
        """The standard error that a squared bias has even when it is 0, from [group, point] sums of errors.

        That is √(2 tr C² / R(R − 1)), with C the covariance of the predictions. The jackknife misses it when
        the mean error happens to be small. Products of different groups' sums have variance tr C².
        """
        count, sums = self.replicates[0], sums[self._used]
        if len(sums) < 3:
            return 0.0
        centred = (sums - np.outer(self._counts, sums.sum(axis=0) / count)) / np.sqrt(self._counts)[:, None]
        products = (centred * self._weights[0]) @ centred.T
        return float(np.sqrt(2 * products[np.triu_indices(len(sums), 1)].var() / (count * (count - 1))))

    def estimate(self, variants: np.ndarray) -> Estimate:
        left_out = {self._source: variants[1 : self._cut], "points": variants[self._cut :]}
        return Estimate.jackknife(variants[0], left_out)
