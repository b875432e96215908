"""What the plan tells each step. A job gets only its spec's key, so no text of a study reaches a shell."""

from typing import TYPE_CHECKING, Any, NamedTuple

from bagstudy import storage
from bagstudy.pipeline import layout

if TYPE_CHECKING:  # each step loads only the classes of its own spec
    from bagstudy.learners.learner import Job
    from bagstudy.sources.source import Source
    from bagstudy.study.schema import Study


class FitSpec(NamedTuple):
    job: "Job"
    rows: str  # the key of its source
    shared: bool  # whether that has one file of rows for all jobs


class SummarySpec(NamedTuple):
    study: str
    prefix: str  # of its keys
    sources: list[tuple["Source", dict[str, int]]]  # each with its jobs' keys, and their replicates or folds
    halves: bool  # whether claims will ask for the even and the odd replicates apart


class ModelSpec(NamedTuple):
    study: str


class DrawSpec(NamedTuple):
    study: str  # or `layout.OVERVIEW`
    parts: dict[str, str | None]  # of the documents, by the studies that it draws on


class ChapterSpec(NamedTuple):
    name: str
    seed: int
    study: "Study"


def read(key: str) -> Any:
    return storage.load(layout.SPECS / key)
