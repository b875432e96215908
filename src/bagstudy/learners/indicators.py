"""Features as scikit-learn estimators want them."""

import numpy as np

MISSING = -1  # in place of a level: the indicator of a missing number


class Indicators:
    """Numbers stay as they are, and each level of a category gets an indicator, in the features' order.

    With `fill`, a missing number becomes the training median, and its feature gets an indicator too.
    """

    def __init__(self, x: np.ndarray, levels: np.ndarray, fill: bool) -> None:
        missing = np.isnan(x)
        # For each encoded column: its feature, and its level, or None for the number itself.
        self.sources: list[tuple[int, int | None]] = [
            (j, level)
            for j, count in enumerate(levels)
            for level in range(count) or [None, MISSING][: 1 + (fill and missing[:, j].any())]
        ]
        known = [column[~absent] for column, absent in zip(x.T, missing.T, strict=True)]
        self.fills = [(np.median(column) if len(column) else 0.0) if fill else np.nan for column in known]

    def encode(self, x: np.ndarray) -> np.ndarray:
        """A missing level is a row of zeros."""
        encoded = np.zeros((len(x), len(self.sources)))
        for at, (j, level) in enumerate(self.sources):
            if level is None:
                encoded[:, at] = np.where(np.isnan(x[:, j]), self.fills[j], x[:, j])
            elif level == MISSING:
                encoded[:, at] = np.isnan(x[:, j])
            elif level == 0:
                rows = np.flatnonzero(~np.isnan(x[:, j]))
                encoded[rows, at + x[rows, j].astype(np.int64)] = 1
        return encoded
