"""Features as scikit-learn estimators want them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

_GAP = -1  # in place of a level: the indicator of a missing number


class Indicators:
    """Numbers stay as they are, and each level of a category gets an indicator, in the features' order.

    With `fill`, a missing number becomes the training median, and its feature gets an indicator too.
    """

    def __init__(self, x: np.ndarray, levels: np.ndarray, fill: bool, standardise: bool) -> None:
        self.fill, self.standardise = fill, standardise
        gaps = np.isnan(x).any(axis=0) & fill
        # For each encoded column: its feature, and its level, or None for the number itself.
        self.sources: list[tuple[int, int | None]] = [
            (j, level)
            for j, count in enumerate(levels)
            for level in range(count) or [None, _GAP][: 1 + gaps[j]]
        ]
        known = [column[~np.isnan(column)] for column in x.T]
        self.median = [np.median(column) if len(column) else 0.0 for column in known]
        self.sd = [column.std() if len(column) and np.ptp(column) else 1.0 for column in known]

    def dense(self, x: np.ndarray) -> np.ndarray:
        encoded, rows = np.zeros((len(x), len(self.sources))), np.arange(len(x))
        for columns, values in self._entries(x):
            encoded[rows, columns] = values
        return encoded

    def sparse(self, x: np.ndarray) -> Any:
        columns, values = (np.column_stack(part) for part in zip(*self._entries(x), strict=True))
        starts = np.arange(len(x) + 1) * columns.shape[1]
        return sparse.csr_array((values.ravel(), columns.ravel(), starts), shape=(len(x), len(self.sources)))

    def _entries(self, x: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Pairs of each row's encoded column and its value there. A missing level is a row of zeros."""
        for at, (j, level) in enumerate(self.sources):
            if level not in (None, 0, _GAP):
                continue
            column, missing, here = x[:, j], np.isnan(x[:, j]), np.full(len(x), at)
            if level == 0:
                yield here + np.where(missing, 0, column).astype(np.int64), ~missing * 1.0
            elif level == _GAP:
                yield here, missing * 1.0
            else:
                column = np.where(missing, self.median[j], column) if self.fill else column
                yield here, (column - self.median[j]) / self.sd[j] if self.standardise else column
