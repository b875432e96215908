"""One split, in which the rows that meet a condition are held out."""

from collections.abc import Iterator

import numpy as np

from bagstudy.sources.samples import Dataset
from bagstudy.sources.schemes.scheme import Scheme
from bagstudy.study.schema import Validation


class Holdout(Scheme):
    @staticmethod
    def is_asked_for(validation: Validation) -> bool:
        return bool(validation.holdout)

    def split(self, dataset: Dataset, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        assert dataset.held_out is not None
        yield np.flatnonzero(~dataset.held_out), np.flatnonzero(dataset.held_out)
