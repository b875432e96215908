"""What the loop may ask of a collector."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, Self, TypeVar, cast

from bagstudy.evaluation.targets import Ensemble, Target
from bagstudy.learners.learner import Job
from bagstudy.sources.samples import Split, Splitter, TargetName

Targets = dict[TargetName, Target]


class Collector(ABC):
    splitter: ClassVar[type[Splitter]]  # the kind of source that it is for
    purposes: ClassVar[tuple[str, ...]] = ("main",)  # the splits that it is shown
    takes_prunings: ClassVar[bool] = False  # whether it is shown a search, whose trees have many prunings

    @abstractmethod
    def __init__(self, job: Job, splitter: Any) -> None: ...

    @abstractmethod
    def add(self, split: Split, ensemble: Ensemble, targets: Targets) -> None: ...

    @abstractmethod
    def merge(self, later: Self) -> None:
        """Take in what the same collector kept of a later batch."""


C = TypeVar("C", bound=Collector)


class Collected:
    """The collectors of one job, by their class."""

    def __init__(self, collectors: Iterable[Collector], failure: str = "") -> None:
        self.failure = failure  # why the learner could not be fitted to some split, if so
        self._collectors = {type(collector): collector for collector in collectors}

    def __getitem__(self, kind: type[C]) -> C:
        return cast(C, self._collectors[kind])

    def merge(self, later: "Collected") -> "Collected":
        for kind, collector in later._collectors.items():
            if self._collectors.setdefault(kind, collector) is not collector:
                self._collectors[kind].merge(collector)
        self.failure = self.failure or later.failure
        return self
