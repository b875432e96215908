"""Rows as learners see them, whether simulated or read from a file."""

from typing import NamedTuple

import numpy as np


class Sample(NamedTuple):
    x: np.ndarray  # [rows, features]; categories are coded 0, 1, …; NaN is missing
    y: np.ndarray  # response over exposure, or a class's code
    exposure: np.ndarray | None = None
    copies: np.ndarray | None = None  # how many identical rows each row stands for
    groups: np.ndarray | None = None  # rows with one code are drawn together
    blocks: np.ndarray | None = None  # losses are summed per block; codes ascend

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

    def take(self, rows: np.ndarray | slice) -> "Sample":
        return Sample._make(None if column is None else column[rows] for column in self)


class Split(NamedTuple):
    """A training set, and the named sets of rows on which its models are judged."""

    stream: tuple[object, ...]  # the names that key its random streams
    levels: np.ndarray  # per feature: its number of categories, or 0 if it is a number
    train: Sample
    targets: dict[str, Sample]
    overall_mean: float  # of the population, or of the whole table
    truth: dict[str, np.ndarray] | None = None  # per target, where the true mean is known


class RowCounts(NamedTuple):
    """What became of a data file's rows."""

    in_file: int
    not_chosen: int  # left out by `data.where`
    without_exposure: int  # left out, since they have neither exposure nor a response
    repeated: int  # used, but equal to an earlier row in the response and in every feature


class Dataset(NamedTuple):
    """The rows of a data file that a study uses, in the file's order."""

    sample: Sample
    rows: np.ndarray  # each row's number in the file
    levels: dict[str, list[str]]  # per feature: its levels, or none if it is a number
    classes: list[str]  # of a categorical response, in the order of their codes
    held_out: np.ndarray | None  # per row, if the study has a holdout
    counts: RowCounts
