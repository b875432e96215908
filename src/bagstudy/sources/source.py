"""What a plan may ask of a source of rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from bagstudy.bagging import Bagging
from bagstudy.families import Family
from bagstudy.sources.samples import Split, Splitter


class Shape(NamedTuple):
    """The sizes from which a job's time, memory and disk are estimated."""

    rows: int  # in a training set
    distinct_rows: int  # of those, after merging identical ones
    judged: int  # rows that each model predicts
    features: int
    width: int  # the columns that an estimator sees
    stored: int = 0  # rows that each replicate adds to its batch's file
    points: int = 0  # at which models are compared with the truth
    infinite_rows: int = 0  # of the sample behind estimation bias


@dataclass(frozen=True)
class Source(ABC):
    """One scenario at one size, or one table. Its fields are all that its rows depend on."""

    seed: int
    family: Family

    unit: ClassVar[str]  # what batches are made of: "replicate" or "fold"
    has_truth: ClassVar[bool]
    is_shared: ClassVar[bool]  # whether one file of rows serves all learners and batches

    @property
    def label(self) -> str:
        """Tells it from the other sources of its study."""
        return ""

    @property
    def has_exposure(self) -> bool:
        return False

    @property
    def fewest_units(self) -> int:
        """The rows, or groups, of its smallest training set."""
        return self.shape.rows

    @property
    def has_many_classes(self) -> bool:
        """Whether its response has more classes than the two that the compiled tree can take."""
        return False

    def for_learner(self, compiled: bool) -> Self:
        """The source as the compiled tree gets it, or as any other learner does."""
        return self

    @property
    @abstractmethod
    def units(self) -> int:
        """How many replicates or folds it has."""

    @property
    @abstractmethod
    def shape(self) -> Shape: ...

    @abstractmethod
    def check(self, bagging: Bagging) -> None:
        """Raise a `StudyError` for any mistake that can be found before a job starts."""

    @abstractmethod
    def records(self, batch: range) -> Iterator[Splitter | Split]:
        """The content of its file of rows: a splitter, and then any splits that have to be stored."""
