"""One split, in which the rows that meet a condition are held out."""

from collections.abc import Iterator

import numpy as np

from bagstudy.sources.dataset import Dataset
from bagstudy.sources.samples import SplitId
from bagstudy.sources.schemes.scheme import Fold, Scheme


class Holdout(Scheme):
    key = "holdout"

    def choosing_rows(self, dataset: Dataset) -> np.ndarray:
        return np.flatnonzero(np.equal(dataset.held_out, False))

    def split(self, dataset: Dataset, seed: int) -> Iterator[Fold]:
        yield Fold(SplitId(0), self.choosing_rows(dataset), np.flatnonzero(dataset.held_out))
        yield from self.cross_validation(dataset, seed, "inner")
