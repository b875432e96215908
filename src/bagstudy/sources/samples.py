"""Rows as learners see them, whether simulated or read from a file."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

FEWEST_ROWS = 10  # that any number in a report describes


class Sample(NamedTuple):
    x: np.ndarray  # [rows, features]; categories are coded 0, 1, …; NaN is missing
    y: np.ndarray  # response over exposure, or a class's code
    exposure: np.ndarray | None = None
    copies: np.ndarray | None = None  # how many identical rows each row stands for
    groups: np.ndarray | None = None  # rows with one code are drawn together
    blocks: np.ndarray | None = None  # losses are summed per block; codes ascend
    rates: np.ndarray | None = None  # [rows, rivals]: predictions that the table already holds

    @property
    def size(self) -> int:
        return len(self.y) if self.copies is None else int(self.copies.sum())

    @property
    def weight(self) -> np.ndarray:
        weight = np.ones(len(self.y)) if self.exposure is None else self.exposure
        return weight if self.copies is None else weight * self.copies

    @property
    def mean(self) -> float:
        return float(np.average(self.y, weights=self.weight))

    @property
    def typical(self) -> float:
        """The mean response. Without any claim, it is the rate of one claim."""
        return self.mean or 1 / float(self.weight.sum())

    @property
    def units(self) -> np.ndarray:
        """Each row's group; without groups, a row is its own."""
        return np.arange(len(self.y)) if self.groups is None else self.groups

    @property
    def unit_name(self) -> str:
        return "rows" if self.groups is None else "groups"

    def deal(self, folds: int, rng: np.random.Generator) -> np.ndarray:
        """Each row's fold. Units are sorted by their response, and each run of `folds` is dealt at random."""
        sizes = np.bincount(self.units)
        totals, ties = np.unique(np.bincount(self.units, self.y * self.weight), return_inverse=True)
        ranks = np.cumsum(
            np.diff(totals, prepend=totals[0]) > 1e-12 * np.abs(totals)
        )  # rounding breaks no tie
        order = np.lexsort((rng.random(len(sizes)), sizes, ranks[ties]))
        rounds = rng.permuted(np.tile(np.arange(folds), (-(-len(sizes) // folds), 1)), axis=1)
        fold = np.empty(len(sizes), dtype=np.int64)
        fold[order[::-1]] = rounds.ravel()[: len(sizes)]
        return fold[self.units]

    def subset(self, rows: np.ndarray) -> "Sample":
        """These rows, with their groups numbered afresh from 0."""
        part = self.take(rows)
        return (
            part
            if part.groups is None
            else part._replace(groups=np.unique(part.groups, return_inverse=True)[1])
        )

    def take(self, rows: np.ndarray | slice) -> "Sample":
        return Sample._make(None if column is None else column[rows] for column in self)


TargetName = Literal["training", "validation", "points", "profile"]
Purpose = Literal["main", "inner", "infinite"]


class SplitId(NamedTuple):
    """Which training set of a source this is.

    Models are judged on `main` splits. `inner` ones cross-validate inside the training rows, to choose a
    model. The `infinite` one is the very large sample behind estimation bias.
    """

    number: int  # the replicate or the fold, from 0
    purpose: Purpose = "main"
    repeat: int = 0

    @property
    def is_reported(self) -> bool:
        """Whether a table's study keeps this fold's predictions, and not only its losses."""
        return self.purpose == "main" and not self.repeat


class Split(NamedTuple):
    """A training set, and the targets: the named sets of rows on which its models are judged."""

    id: SplitId
    stream: tuple[object, ...]  # the names that key its random streams
    levels: np.ndarray  # per feature: its number of categories, or 0 if it is a number
    train: Sample
    targets: dict[TargetName, Sample]
    overall_mean: float  # of the population, or of a table's training rows
    truth: dict[TargetName, np.ndarray] | None = None  # per target, where the true mean is known


class Splitter(ABC):
    """The first record in a source's file of rows. It turns that file into the splits of a batch."""

    @abstractmethod
    def splits(self, batch: range, stored: Iterator[Split]) -> Iterator[Split]:
        """The splits of these replicates or folds. `stored` are the file's further records."""
