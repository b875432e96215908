"""A table's rows, dealt into the folds that judge models and the blocks that give standard errors."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from bagstudy import storage, streams
from bagstudy.sources.dataset import Dataset
from bagstudy.sources.samples import Sample, Split, SplitId, Splitter, TargetName

BLOCKS = 1000  # standard errors come from this many random blocks of whole groups, or from fewer groups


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
    folds: dict[SplitId, np.ndarray]  # [training or held out]: a bit per row

    @classmethod
    def of(
        cls, path: Path, sample: Sample, folds: Iterable[tuple[SplitId, np.ndarray, np.ndarray]], seed: int
    ) -> Self:
        rows, units = len(sample.y), sample.units
        bits = {
            name: np.packbits([np.bincount(side, minlength=rows) > 0 for side in sides], axis=1)
            for name, *sides in folds
        }
        judged = np.bitwise_or.reduce([sides[1] for name, sides in bits.items() if name.purpose == "main"])
        # Held-out groups come first, so that they have a block each for as long as the blocks last.
        held = np.bincount(units, np.unpackbits(judged, count=rows)) > 0
        ranks = np.argsort(np.lexsort((streams.generator(seed, "blocks").random(len(held)), ~held)))
        blocks = (ranks % BLOCKS)[units]
        order = np.argsort(blocks, kind="stable")
        bits = {
            name: np.packbits(np.unpackbits(sides, axis=1)[:, order], axis=1) for name, sides in bits.items()
        }
        return cls(path, seed, order, blocks[order], bits)

    @cached_property
    def dataset(self) -> Dataset:
        """With its rows sorted by block."""
        dataset = load_dataset(self.path).take(self.order)
        return dataset._replace(sample=dataset.sample._replace(blocks=self.blocks))

    @property
    def reported(self) -> list[SplitId]:
        """The folds that give each held-out row its one prediction: the main ones of the first repeat."""
        return [name for name in self.folds if name.is_reported]

    @property
    def choosing(self) -> list[SplitId]:
        """The folds on which models are chosen: the inner ones, if there are any."""
        return [name for name in self.folds if name.purpose == "inner"] or list(self.folds)

    def rows(self, name: SplitId) -> tuple[np.ndarray, np.ndarray]:
        """The indices of a fold's training rows and of its held-out rows."""
        training, held_out = np.unpackbits(self.folds[name], axis=1)
        return np.flatnonzero(training), np.flatnonzero(held_out)

    def splits(self, batch: range, stored: Iterator[Split]) -> Iterator[Split]:
        return map(self.split, list(self.folds)[batch.start : batch.stop])

    def split(self, name: SplitId) -> Split:
        train, held_out = map(self.dataset.sample.subset, self.rows(name))
        targets: dict[TargetName, Sample] = {"validation": held_out}
        if name.is_reported:
            targets["training"] = train
        stream = (
            self.seed,
            "fold" if name.purpose == "main" else name.purpose,
            name.number,
            *[name.repeat] * bool(name.repeat),
        )
        return Split(name, stream, self.dataset.encoding.level_counts, train, targets, train.typical)
