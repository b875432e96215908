"""Features as histogram boosting takes them: at most 255 values each."""

import numpy as np

from bagstudy.families import Family
from bagstudy.sources.samples import Sample

_BINS = 255
_MOST_LEVELS = 64
_CREDIBILITY = 10.0  # the weight at which a level's own mean counts for half


class BinnedFeatures:
    """Numbers become the ranks of their bins, and a category with many levels first becomes numbers.

    Those are its levels' credibility-weighted mean responses, or shares of each class. For a training row
    they come from the other folds, so that neither it nor its group sees its own response.
    """

    def __init__(self, family: Family, train: Sample, levels: np.ndarray, fold: np.ndarray) -> None:
        self.levels, self.is_large = levels, levels > _MOST_LEVELS
        self.means = self._means(family, train)
        numbers = self._numbers(train.x, self.means)
        for number in np.unique(fold) if self.means else ():
            held = fold == number
            numbers[held] = self._numbers(train.x[held], self._means(family, train, ~held))
        kept = levels[~self.is_large]
        self.is_category = np.pad(kept > 0, (0, numbers.shape[1] - len(kept)))
        self.edges = {j: _edges(numbers[:, j]) for j in np.flatnonzero(~self.is_category)}
        self.train = train._replace(x=self._ranks(numbers))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self._ranks(self._numbers(x, self.means))

    def _codes(self, x: np.ndarray, j: int) -> np.ndarray:
        return np.nan_to_num(x[:, j], nan=self.levels[j] + 1).astype(int)

    def _means(
        self, family: Family, train: Sample, counted: np.ndarray | bool = True
    ) -> list[tuple[int, np.ndarray]]:
        """Pairs of a large category and its levels' departures from the mean, in the counted rows."""
        weight, means = train.weight * counted, []
        for j in np.flatnonzero(self.is_large).tolist():
            codes, size = self._codes(train.x, j), self.levels[j] + 2
            for y in (train.y == c for c in np.unique(train.y)) if family.has_classes else [train.y]:
                excess = np.bincount(codes, weight * (y - np.average(y, weights=train.weight)), size)
                means.append((j, excess / (np.bincount(codes, weight, size) + _CREDIBILITY)))
        return means

    def _numbers(self, x: np.ndarray, means: list[tuple[int, np.ndarray]]) -> np.ndarray:
        return np.column_stack([x[:, ~self.is_large], *(mean[self._codes(x, j)] for j, mean in means)])

    def _ranks(self, numbers: np.ndarray) -> np.ndarray:
        for j, edges in self.edges.items():
            numbers[:, j] = np.where(np.isnan(numbers[:, j]), np.nan, np.searchsorted(edges, numbers[:, j]))
        return numbers


def _edges(column: np.ndarray) -> np.ndarray:
    """Each edge is one of the values, so a value that lies on an edge does so in every unit."""
    known = column[~np.isnan(column)]
    edges = np.unique(known)
    if len(edges) > _BINS:
        edges = np.unique(np.quantile(known, np.arange(1, _BINS + 1) / _BINS, method="lower"))
    return edges[:-1]
