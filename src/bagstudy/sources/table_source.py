"""A data file as a source: a validation scheme splits its rows into folds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bagstudy import copy_detection
from bagstudy.bagging import Bagging
from bagstudy.errors import StudyError
from bagstudy.sources.dataset import Dataset
from bagstudy.sources.partition import Partition, load_dataset
from bagstudy.sources.samples import FEWEST_ROWS, Sample, Split, Splitter
from bagstudy.sources.schemes import scheme_for
from bagstudy.sources.source import Shape, Source
from bagstudy.study.schema import Data, Validation


class TableSizes(NamedTuple):
    """What a plan needs to know of a table. It is stored before the rows, so that it loads without them."""

    shape: Shape
    folds: int  # over all repeats, inner ones included
    fewest_units: int  # rows, or groups, in the smallest training set
    unit_name: str
    classes: int


def read_table(
    data: Data, validation: Validation, rates: Mapping[str, str], path: Path
) -> tuple[TableSizes, Dataset]:
    """`rates` names the columns that hold rivals' predictions, by the key that asks for each."""
    from bagstudy.sources.reading.coding import read_dataset  # a plan with nothing new needs no polars

    dataset = read_dataset(data, path, validation.group, validation.holdout, validation.time, rates)
    scheme, sample = scheme_for(validation), dataset.sample
    if not validation.group and _keeps_copies_together(
        validation, sample.take(scheme.choosing_rows(dataset))
    ):
        dataset = dataset._replace(
            sample=(sample := sample._replace(groups=copy_detection.cells(sample.x, sample.weight)))
        )
    trained, judged = [], 0
    for fold in scheme.split(dataset, 0):
        trained.append(np.count_nonzero(np.bincount(sample.units[fold.training])))
        judged += len(fold.held_out) * fold.id.is_reported
    if judged < FEWEST_ROWS:
        raise StudyError(
            f"validation.{scheme.key}: it holds out {judged} rows; at least {FEWEST_ROWS} are needed."
        )
    if 0 < (others := len(dataset.rows) - judged) < FEWEST_ROWS:  # their total would follow from the table's
        raise StudyError(
            f"validation.{scheme.key}: it leaves {others} rows for the first fit; "
            f"at least {FEWEST_ROWS} are needed."
        )
    rows, width = len(dataset.rows), int(np.maximum(dataset.encoding.level_counts, 1).sum())
    shape = Shape(rows, rows, rows, len(data.features), width)
    return TableSizes(shape, len(trained), int(min(trained)), sample.unit_name, len(dataset.classes)), dataset


def _keeps_copies_together(validation: Validation, choosing: Sample) -> bool:
    return (
        copy_detection.has_copies(choosing.x, choosing.weight, choosing.y)
        if validation.copies == "auto"
        else validation.copies == "together"
    )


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
    def fewest_units(self) -> int:
        return self.sizes.fewest_units

    @property
    def has_many_classes(self) -> bool:
        return self.sizes.classes > 2

    @property
    def units(self) -> int:
        return self.sizes.folds

    @property
    def shape(self) -> Shape:
        return self.sizes.shape

    def check(self, bagging: Bagging) -> None:
        """Every resample of every training set must hold a row."""
        smallest, kind = self.sizes.fewest_units, self.sizes.unit_name
        if smallest < 3:
            raise StudyError(f"validation: a training set has {smallest} {kind}; at least 3 are needed.")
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
