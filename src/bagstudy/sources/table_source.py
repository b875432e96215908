"""A data file as a source: a validation scheme splits its rows into folds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bagstudy.bagging import Bagging
from bagstudy.errors import StudyError
from bagstudy.sources.partition import INNER_PARTS, Partition, load_dataset
from bagstudy.sources.samples import Dataset, Split, Splitter
from bagstudy.sources.schemes import scheme_for
from bagstudy.sources.source import Shape, Source
from bagstudy.study.schema import Data, Validation


class TableSizes(NamedTuple):
    """What a plan needs to know of a table. It is stored before the rows, so that it loads without them."""

    shape: Shape
    folds: int
    fewest_units: int  # rows, or groups, in the smallest training set
    unit_name: str


def read_table(data: Data, validation: Validation, path: Path) -> tuple[TableSizes, Dataset]:
    from bagstudy.sources.reading.datasets import read_dataset  # a plan with nothing new needs no polars

    dataset = read_dataset(data, path, validation.group, validation.holdout)
    rows, units = len(dataset.rows), dataset.sample.units
    trained = [
        np.count_nonzero(np.bincount(units[train])) for train, _ in scheme_for(validation).split(dataset, 0)
    ]
    width = sum(len(levels) or 1 for levels in dataset.levels.values())
    shape = Shape(rows, rows, 2 * rows, len(data.features), width, splits=2)
    return TableSizes(shape, len(trained), int(min(trained)), dataset.sample.unit_name), dataset


@dataclass(frozen=True)
class TableSource(Source):
    data: Data
    validation: Validation
    stored: Path  # what `read_table` gave, in a file that is named by all that it depends on
    sizes: TableSizes = field(repr=False)

    unit, has_truth, is_shared = "fold", False, True

    @property
    def has_exposure(self) -> bool:
        return bool(self.data.exposure)

    @property
    def units(self) -> int:
        return self.sizes.folds

    @property
    def shape(self) -> Shape:
        return self.sizes.shape

    def check(self, bagging: Bagging) -> None:
        """Every resample of every training set must hold a row."""
        trained, kind = self.sizes.fewest_units, self.sizes.unit_name
        smallest = trained - math.ceil(trained / INNER_PARTS)
        if smallest < 2:
            raise StudyError(f"validation: a training set has {trained} {kind}; at least 3 are needed.")
        for resample in bagging.resamples:
            if resample.size(smallest) < 1:
                raise StudyError(
                    f"bagging: fraction {resample.fraction:g} of the {smallest:,} {kind} in the smallest "
                    "training set is a resample of no rows; choose a larger fraction."
                )

    def records(self, batch: range) -> Iterator[Splitter | Split]:
        dataset = load_dataset(self.stored)
        folds = scheme_for(self.validation).split(dataset, self.seed)
        yield Partition.of(self.stored, dataset.sample, folds, self.seed)
