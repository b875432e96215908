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

    def __init__(self, collectors: Iterable[Collector] = ()) -> None:
        self._collectors = {type(collector): collector for collector in collectors}

    def __getitem__(self, kind: type[C]) -> C:
        return cast(C, self._collectors[kind])

    def merge(self, later: "Collected") -> "Collected":
        for kind, collector in later._collectors.items():
            if self._collectors.setdefault(kind, collector) is not collector:
                self._collectors[kind].merge(collector)
        return self
