"""Cross-validation in folds that are stratified by the response, and that part no group."""

from collections.abc import Iterator

import numpy as np

from bagstudy import streams
from bagstudy.errors import StudyError
from bagstudy.sources.samples import Dataset
from bagstudy.sources.schemes.scheme import Scheme
from bagstudy.study.schema import Validation


class Folds(Scheme):
    @staticmethod
    def is_asked_for(validation: Validation) -> bool:
        return True

    def split(self, dataset: Dataset, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        sample, folds = dataset.sample, self.validation.folds
        if (count := int(sample.units.max()) + 1) < folds:
            raise StudyError(
                f"validation.folds: {folds} folds need as many {sample.unit_name}, and the table has {count}."
            )
        fold = sample.deal(folds, streams.generator(seed, "folds"))
        return ((np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(folds))
