"""Fitting a model again once it has been chosen, for what is worth measuring on that model alone."""

from collections.abc import Iterator

from bagstudy.evaluation.collectors.collector import Collected, Collector
from bagstudy.evaluation.loop import Fits, evaluate
from bagstudy.learners.learner import Job
from bagstudy.learners.members import Fit
from bagstudy.sources.samples import Split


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
