"""Repeated cross-validation, in which the same held-out rows choose the models and judge them."""

from collections.abc import Iterator

import numpy as np

from bagstudy.sources.dataset import Dataset
from bagstudy.sources.schemes.scheme import Fold, Scheme


class Folds(Scheme):
    key = "folds"

    def choosing_rows(self, dataset: Dataset) -> np.ndarray:
        return np.arange(len(dataset.rows))

    def split(self, dataset: Dataset, seed: int) -> Iterator[Fold]:
        return self.cross_validation(dataset, seed, "main")
