"""The coded table, and the training sets that its folds give."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bagstudy import streams
from bagstudy.data import folds
from bagstudy.errors import StudyError
from bagstudy.job import Job, Problem
from bagstudy.sources.samples import Sample, Split

INNER_PARTS = 5  # one part of the training rows is set aside to make choices on


class Table(NamedTuple):
    sample: Sample  # sorted by block
    rows: np.ndarray  # each row's number in the user's file
    fold: np.ndarray
    labels: dict[str, list[str]]  # per feature: its levels, if it has any
    classes: list[str]  # of a categorical response, the most frequent first
    counts: dict[str, int]  # of rows read and left out


class Part(NamedTuple):
    fold: int
    inner: bool


def splits(job: Job, table: Table, which: range) -> Iterator[tuple[Part, Split]]:
    """For each fold its training set; then, where there is a choice to make, the inner one."""
    levels = np.array([len(labels) for labels in table.labels.values()], dtype=np.int64)
    seed, mean = job.problem.seed, table.sample.mean
    for fold in which:
        train, held_out = _subset(table.sample, table.fold != fold), _subset(table.sample, table.fold == fold)
        targets = {"validation": held_out, "training": train}
        yield Part(fold, False), Split((seed, "fold", fold), levels, train, targets, mean)
        if not job.is_glm:
            part = folds.deal(train, INNER_PARTS, streams.generator(seed, "inner", fold))
            aside = part == part[0]
            targets = {"validation": _subset(train, aside), "held_out": held_out}
            yield (
                Part(fold, True),
                Split((seed, "inner", fold), levels, _subset(train, ~aside), targets, mean),
            )


def _subset(sample: Sample, chosen: np.ndarray) -> Sample:
    part = sample.take(np.flatnonzero(chosen))
    return (
        part if part.groups is None else part._replace(groups=np.unique(part.groups, return_inverse=True)[1])
    )


def check_sizes(job: Job, table: Table) -> None:
    """Every resample of every training set must hold a row."""
    unit = folds.units(table.sample)
    kind = "rows" if table.sample.groups is None else "groups"
    trained = min(
        np.count_nonzero(np.bincount(unit[table.fold != fold])) for fold in range(table.fold.max() + 1)
    )
    smallest = int(trained) - math.ceil(trained / INNER_PARTS)
    if smallest < 2:
        raise StudyError(f"validation: a training set has {trained} {kind}; at least 3 are needed.")
    for way in job.resamples:
        if way.size(smallest) < 1:
            raise StudyError(
                f"bagging: fraction {way.fraction:g} of the {smallest:,} {kind} in the smallest training set "
                "is a resample of no rows; choose a larger fraction."
            )


def read_table(problem: Problem, path: Path) -> Table:
    from bagstudy.sources.reading.datasets import read_dataset
    from bagstudy.study.schema import Data

    validation = problem.settings["validation"]
    read = read_dataset(
        Data(**problem.settings["data"]), path, validation["group"], validation.get("holdout")
    )
    fold, blocks = folds.assign(read.sample, validation["folds"], read.held_out, problem.seed)
    order = np.argsort(blocks, kind="stable")
    sample = read.sample._replace(blocks=blocks).take(order)
    return Table(sample, read.rows[order], fold[order], read.levels, read.classes, read.counts._asdict())
