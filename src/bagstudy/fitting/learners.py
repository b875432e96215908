"""The two kinds of learner behind one interface, and the steps that fit them."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from bagstudy import tree
from bagstudy.fitting import resampling
from bagstudy.fitting.members import Members, Trees
from bagstudy.job import Job
from bagstudy.sources.samples import Split


class Learner(Protocol):
    """A learner that is ready to be fitted to one training set, many times."""

    def single(self, seed: int) -> Members: ...

    def members(self, plan: tree.Resampling, seeds: np.ndarray) -> Members: ...


class TreeLearner:
    def __init__(self, job: Job, split: Split, threads: int) -> None:
        self.copies, self.threads = split.train.copies, threads
        self.settings = tree.Settings(family=job.problem.family, **job.settings)
        self.table = tree.prepare(split.train.x, split.train.y, split.train.exposure, split.levels, threads)

    def single(self, seed: int) -> Members:
        return Trees(tree.fit_counts(self.table, self.settings, self.copies, seed))

    def members(self, plan: tree.Resampling, seeds: np.ndarray) -> Members:
        return Trees(tree.fit(self.table, self.settings, plan, seeds, self.threads))


def learner_for(job: Job, split: Split, threads: int = 1) -> Learner:
    if job.own_tree:
        return TreeLearner(job, split, threads)
    from bagstudy.fitting.external import EstimatorLearner  # scikit-learn takes a second to import

    return EstimatorLearner(job, split)


def fit_single(job: Job, splits: Iterable[Split]) -> Iterator[Members]:
    for split in splits:
        yield learner_for(job, split).single(resampling.single_seed(split))


def fit_bootstrap(job: Job, splits: Iterable[Split], threads: int = 1) -> Iterator[Members]:
    for split in splits:
        learner = learner_for(job, split, threads)
        for way in job.resamples:
            yield learner.members(resampling.plan(split, way), resampling.seeds(split, way, job.trees))
