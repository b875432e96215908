"""What the plan tells each step. Jobs get a spec's key, so no text of a study file reaches a shell."""

from pathlib import Path
from typing import Any, NamedTuple

from bagstudy import storage
from bagstudy.job import Job, Problem
from bagstudy.pipeline import layout


class TableSpec(NamedTuple):
    problem: Problem
    path: Path
    content: str  # the file's digest
    rows: int
    width: int  # the columns that an estimator sees


class SummarySpec(NamedTuple):
    problems: list[dict[str, Job]]  # each with its jobs by key
    batches: dict[str, list[range]]
    replicates: int
    table: str | None  # a data study's table
    halves: bool  # whether claims will ask for the even and the odd replicates apart


class Chapter(NamedTuple):
    """A study as the report presents it."""

    name: str
    title: str
    part: str | None  # of the two documents
    seed: int
    settings: dict[str, Any]


def read(key: str) -> Any:
    return storage.load(layout.SPECS / key)
