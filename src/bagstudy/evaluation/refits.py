"""Fitting a model again once it has been chosen, for what is worth measuring on that model alone."""

from collections.abc import Iterator

import numpy as np

from bagstudy.evaluation.collectors.collector import Collected, Collector
from bagstudy.evaluation.loop import Fits, evaluate
from bagstudy.evaluation.targets import Ensemble, Target
from bagstudy.learners.learner import Job
from bagstudy.learners.members import Failure, Fit
from bagstudy.sources.samples import Sample, Split


def single_fits(job: Job, splits: Iterator[Split], threads: int) -> Iterator[Fit]:
    return (Fit(split.id, None, job.learner.fitter(split, threads).single()) for split in splits)


def bag_fits(job: Job, splits: Iterator[Split], threads: int) -> Iterator[Fit]:
    for split in filter(job.resamples_of, splits):
        fitter = job.learner.fitter(split, threads)
        for resample in job.resamples_of(split):
            yield Fit(split.id, resample, fitter.members(resample, job.bagging.trees))


def fit_and_evaluate(
    job: Job, splits: Iterator[Split], collectors: list[Collector], threads: int = 1
) -> Collected:
    """All the steps of a batch in one process, one split at a time."""
    for split in splits:
        fits = Fits(single_fits(job, iter([split]), threads), bag_fits(job, iter([split]), threads))
        evaluate(job, [split], fits, collectors)
    return Collected(collectors)


def predict(job: Job, split: Split, x: np.ndarray, threads: int) -> np.ndarray:
    """Fit the job's one bag, or else its single model, to the split's training rows, and predict x."""
    split = split._replace(targets={"points": Sample(x, np.zeros(len(x)))})
    target, fitter = Target(job, split, "points"), job.learner.fitter(split, threads)
    trees, resamples = job.bagging
    members = fitter.members(resamples[0], trees) if resamples else fitter.single()
    if isinstance(members, Failure):
        return np.full(len(x), np.nan)
    return np.concatenate(
        [
            target.combine(each)
            for _, each in target.predictions(Ensemble("single", members, np.array([trees])))
        ]
    )
