"""Sums over replicates that come out the same however the replicates are batched."""

import math
from array import array
from collections.abc import Hashable

import numpy as np

GROUPS = 50  # replicate r is summed into group r % GROUPS; standard errors come from the groups
_BITS = 40


class Totals:
    """Per key, one sum for each group of replicates.

    Each term is first rounded to a multiple of unit / 2⁴⁰. Such numbers add up without rounding, so the
    order of the additions, and with it the number of cores and the history of a study, leaves no trace.
    """

    def __init__(self, unit: float = 1.0) -> None:
        """`unit` is the order of magnitude of the terms."""
        self.step = 2.0 ** (math.frexp(unit)[1] - _BITS)
        self.sums: dict[Hashable, dict[int, np.ndarray]] = {}

    def add(self, key: Hashable, replicate: int, value: np.ndarray | float) -> None:
        self._add(key, replicate % GROUPS, np.rint(np.asarray(value) / self.step) * self.step)

    def merge(self, other: "Totals") -> None:
        for key, groups in other.sums.items():
            for group, value in groups.items():
                self._add(key, group, value)

    def __getitem__(self, key: Hashable) -> np.ndarray:
        return np.array([value for _, value in sorted(self.sums[key].items())])

    def _add(self, key: Hashable, group: int, value: np.ndarray) -> None:
        groups = self.sums.setdefault(key, {})
        groups[group] = groups[group] + value if group in groups else value


class ByReplicate:
    """Per key, one number for each replicate. Batches are merged in their order."""

    def __init__(self) -> None:
        self.values: dict[Hashable, array[float]] = {}

    def add(self, key: Hashable, value: float) -> None:
        self.values.setdefault(key, array("d")).append(value)

    def merge(self, later: "ByReplicate") -> None:
        for key, values in later.values.items():
            self.values[key].extend(values)

    def __getitem__(self, key: Hashable) -> np.ndarray:
        return np.array(self.values[key])
