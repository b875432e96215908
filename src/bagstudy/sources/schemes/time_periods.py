"""Validation in time: each period of the later half is predicted from all the periods before it."""

from collections.abc import Iterator

import numpy as np

from bagstudy.sources.dataset import Dataset
from bagstudy.sources.samples import SplitId
from bagstudy.sources.schemes.scheme import Fold, Scheme


class TimePeriods(Scheme):
    key = "time"

    def choosing_rows(self, dataset: Dataset) -> np.ndarray:
        """Those of the earlier half of the periods, which every model is trained on."""
        return np.flatnonzero(dataset.periods.codes < len(dataset.periods.labels) // 2)

    def split(self, dataset: Dataset, seed: int) -> Iterator[Fold]:
        codes, count = dataset.periods.codes, len(dataset.periods.labels)
        for number, period in enumerate(range(count // 2, count)):
            yield Fold(SplitId(number), np.flatnonzero(codes < period), np.flatnonzero(codes == period))
        yield from self.cross_validation(dataset, seed, "inner")
