"""The one interface of all learners, and a job: one learner with the bags that are built of it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from bagstudy.bagging import Bagging, Resample
from bagstudy.families import Family
from bagstudy.sources.samples import Split
from bagstudy.sources.source import Source
from bagstudy.tree_settings import Settings

if TYPE_CHECKING:
    from bagstudy.learners.members import Members


class Fitter(ABC):
    """A learner that is ready to be fitted to one training set, many times."""

    @abstractmethod
    def single(self) -> "Members":
        """One model of all the training rows."""

    @abstractmethod
    def members(self, resample: Resample, trees: int) -> "Members":
        """One model for each of so many resamples."""


@dataclass(frozen=True)
class Learner(ABC):
    """A candidate is fitted once as a single model, and bagged. A rival is fitted once and only compared.

    Planning creates learners, so their modules import numba and scikit-learn only inside methods.
    """

    name: str
    family: Family

    is_rival: ClassVar[bool] = False

    @property
    def key(self) -> str:
        """Where it stands in the study file."""
        return f"{'rivals' if self.is_rival else 'learners'}.{self.name}"

    @property
    def variants(self) -> list["Learner"]:
        """The learners that its fits stand for. A search over prunings has many."""
        return [self]

    @property
    def compiled(self) -> Settings | None:
        """The settings of the compiled tree, if that is what does the fitting."""
        return None

    @property
    def modules(self) -> set[str]:
        """The modules of other people's code that the study file names for it."""
        return set()

    def check(self, source: Source, bagging: Bagging) -> None:
        """Raise a `StudyError` if it does not suit the study."""
        return

    @abstractmethod
    def fitter(self, split: Split, threads: int) -> Fitter: ...


class Job(NamedTuple):
    learner: Learner
    bagging: Bagging

    def takes(self, split: Split) -> bool:
        """Inner splits serve to choose between candidates, so a rival has no use for them."""
        return not (self.learner.is_rival and split.id.purpose == "inner")

    def resamples_of(self, split: Split) -> tuple[Resample, ...]:
        """The sample behind estimation bias gets a single model only."""
        return () if split.id.purpose == "infinite" else self.bagging.resamples
