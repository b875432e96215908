"""A table's rows, dealt into the folds that judge models and the blocks that give standard errors."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from bagstudy import storage, streams
from bagstudy.sources.samples import Dataset, Sample, Split, SplitId, Splitter, TargetName

BLOCKS = 1000  # standard errors come from this many random blocks of whole groups, or from fewer groups
INNER_PARTS = 5  # one part of the training rows is set aside to make choices on


def load_dataset(path: Path) -> Dataset:
    """The rows that planning has read and checked. They follow a record of their sizes."""
    _, dataset = storage.read_records(path)
    return dataset


@dataclass
class Partition(Splitter):
    path: Path  # of the dataset
    seed: int
    order: np.ndarray  # the dataset's rows, sorted by block. All else is in this order
    blocks: np.ndarray
    members: np.ndarray  # [fold, training or held out]: a bit per row

    @classmethod
    def of(
        cls, path: Path, sample: Sample, folds: Iterable[tuple[np.ndarray, np.ndarray]], seed: int
    ) -> Self:
        rows, units = len(sample.y), sample.units
        bits = np.array([[np.packbits(np.bincount(side, minlength=rows)) for side in fold] for fold in folds])
        # Held-out groups come first, so that they have a block each for as long as the blocks last.
        held = np.bincount(units, np.unpackbits(np.bitwise_or.reduce(bits[:, 1]), count=rows)) > 0
        ranks = np.argsort(np.lexsort((streams.generator(seed, "blocks").random(len(held)), ~held)))
        blocks = (ranks % BLOCKS)[units]
        order = np.argsort(blocks, kind="stable")
        members = np.array([np.packbits(np.unpackbits(fold, axis=1)[:, order], axis=1) for fold in bits])
        return cls(path, seed, order, blocks[order], members)

    @cached_property
    def dataset(self) -> Dataset:
        """With its rows sorted by block."""
        read = load_dataset(self.path)
        sample = read.sample.take(self.order)._replace(blocks=self.blocks)
        return read._replace(sample=sample, rows=read.rows[self.order], held_out=None)

    def rows(self, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """The indices of a fold's training rows and of its held-out rows."""
        training, held_out = np.unpackbits(self.members[fold], axis=1)
        return np.flatnonzero(training), np.flatnonzero(held_out)

    def splits(self, batch: range, stored: Iterator[Split]) -> Iterator[Split]:
        """For each fold its training set, and then its inner split."""
        sample = self.dataset.sample
        levels = np.array([len(levels) for levels in self.dataset.levels.values()], dtype=np.int64)
        for fold in batch:
            train, held_out = map(sample.subset, self.rows(fold))
            targets: dict[TargetName, Sample] = {"validation": held_out, "training": train}
            yield Split(SplitId(fold), (self.seed, "fold", fold), levels, train, targets, _typical(train))
            stream = (self.seed, "inner", fold)
            part = train.deal(INNER_PARTS, streams.generator(*stream))
            rest, aside = (train.subset(np.flatnonzero((part == part[0]) == side)) for side in (False, True))
            targets = {"validation": aside, "held_out": held_out}
            yield Split(SplitId(fold, "inner"), stream, levels, rest, targets, _typical(rest))


def _typical(train: Sample) -> float:
    """The mean response of the training rows alone. Without any claim, it is the rate of one claim."""
    return train.mean or 1 / float(train.weight.sum())
