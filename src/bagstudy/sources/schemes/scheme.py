"""What a table may ask of a validation scheme."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from bagstudy import streams
from bagstudy.errors import StudyError
from bagstudy.sources.dataset import Dataset
from bagstudy.sources.samples import Purpose, SplitId
from bagstudy.study.schema import Validation


class Fold(NamedTuple):
    id: SplitId
    training: np.ndarray  # the indices of its rows
    held_out: np.ndarray


@dataclass(frozen=True)
class Scheme(ABC):
    validation: Validation

    key: ClassVar[str]  # that asks for it in a study file's `validation`

    @abstractmethod
    def choosing_rows(self, dataset: Dataset) -> np.ndarray:
        """The indices of the rows whose responses may have a say in choices."""

    @abstractmethod
    def split(self, dataset: Dataset, seed: int) -> Iterator[Fold]:
        """The main folds, which judge the models, and any inner folds on which they are chosen."""

    def cross_validation(self, dataset: Dataset, seed: int, purpose: Purpose) -> Iterator[Fold]:
        """Repeated folds of the choosing rows, which are stratified by the response and part no group."""
        rows, folds = self.choosing_rows(dataset), self.validation.folds
        sample = dataset.sample.subset(rows)
        if (count := int(sample.units.max()) + 1) < folds:
            raise StudyError(
                f"validation.folds: {folds} folds need as many {sample.unit_name}, and there are {count}."
            )
        for repeat in range(self.validation.repeats):
            fold = sample.deal(folds, streams.generator(seed, "folds", *[repeat] * bool(repeat)))
            yield from (
                Fold(SplitId(k, purpose, repeat), rows[fold != k], rows[fold == k]) for k in range(folds)
            )
