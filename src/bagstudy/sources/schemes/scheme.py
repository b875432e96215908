"""What a table may ask of a validation scheme."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bagstudy.sources.samples import Dataset
from bagstudy.study.schema import Validation


@dataclass(frozen=True)
class Scheme(ABC):
    validation: Validation

    @staticmethod
    @abstractmethod
    def is_asked_for(validation: Validation) -> bool: ...

    @abstractmethod
    def split(self, dataset: Dataset, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each fold, the indices of its training rows and of its held-out rows."""
