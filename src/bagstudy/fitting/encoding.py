"""Features as scikit-learn estimators want them."""

from typing import Any

import numpy as np
from scipy import sparse


class Encoder:
    """Numbers stay as they are, and each level of a category gets an indicator, in the features' order.

    With `fill`, a missing number becomes the training median, and its feature gets an indicator too.
    """

    def __init__(self, x: np.ndarray, levels: np.ndarray, fill: bool, standardise: bool) -> None:
        self.levels, self.fill, self.standardise = levels, fill, standardise
        self.gaps = np.isnan(x).any(axis=0)
        known = [column[~np.isnan(column)] for column in x.T]
        self.median = [np.median(column) if len(column) else 0.0 for column in known]
        self.sd = [column.std() if len(column) and np.ptp(column) else 1.0 for column in known]

    def dense(self, x: np.ndarray) -> np.ndarray:
        parts = [self._feature(x[:, j], j) for j in range(x.shape[1])]
        return np.hstack([part.toarray() if sparse.issparse(part) else part for part in parts])

    def sparse(self, x: np.ndarray) -> Any:
        parts = [sparse.csr_array(self._feature(x[:, j], j)) for j in range(x.shape[1])]
        return sparse.hstack(parts, format="csr")

    @property
    def sources(self) -> list[tuple[int, int | None]]:
        """For each encoded column without `fill`: its feature, and its level if it has one."""
        return [(j, level) for j, count in enumerate(self.levels) for level in range(count) or [None]]

    def _feature(self, column: np.ndarray, j: int) -> Any:
        missing = np.isnan(column)
        if self.levels[j]:  # a missing level is a row of zeros
            starts = np.concatenate([[0], np.cumsum(~missing)]).astype(np.int32)
            entries = (np.ones(starts[-1]), column[~missing].astype(np.int32), starts)
            return sparse.csr_array(entries, shape=(len(column), self.levels[j]))
        if self.fill:
            column = np.where(missing, self.median[j], column)
        if self.standardise:
            column = (column - self.median[j]) / self.sd[j]
        return np.column_stack([column, missing] if self.fill and self.gaps[j] else [column])
