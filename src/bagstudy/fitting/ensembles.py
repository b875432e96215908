"""The models of one training set, side by side, and their losses on a target."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bagstudy.fitting.loss import add_losses
from bagstudy.fitting.members import Constant, Members, Predictions, Target
from bagstudy.job import Job, Resample, ladder
from bagstudy.sources.samples import Split

Name = str | Resample  # "truth", "constant", "single", or the resample of a bag


class Ensemble(NamedTuple):
    name: Name
    members: Members
    ladder: np.ndarray


class Judged(NamedTuple):
    losses: dict[str, np.ndarray]  # per family: [bag or member, stage, block]
    prediction: np.ndarray  # of the whole bag
    first: np.ndarray  # of its first member
    floored: float


def ensembles(
    job: Job, split: Split, singles: Iterator[Members], bags: Iterator[Members]
) -> Iterator[Ensemble]:
    """Takes this split's members from the two fitting steps' streams, one bag at a time."""
    one, stages = np.array([1]), np.array(ladder(job.trees))
    if split.truth:
        yield Ensemble("truth", Predictions({name: mean[None] for name, mean in split.truth.items()}), one)
    train = split.train
    majority = job.problem.family == "categorical"
    yield Ensemble(
        "constant", Constant(np.bincount(train.y.astype(int)).argmax() * 1.0 if majority else train.mean), one
    )
    yield Ensemble("single", next(singles), one)
    for way in job.resamples:
        yield Ensemble(way, next(bags), stages)


def judge(ensemble: Ensemble, target: Target, *more_families: str) -> Judged:
    losses = {
        family: np.zeros((2, len(ensemble.ladder), target.blocks))
        for family in (target.family, *more_families)
    }
    bag, first, floored = np.empty(len(target.sample.y)), np.empty(len(target.sample.y)), 0.0
    for chunk, predicted in target.predictions(ensemble.members, raw=ensemble.name == "truth"):
        for family, totals in losses.items():
            bag[chunk.rows] = add_losses(
                family, predicted, chunk.y, chunk.weight, chunk.blocks, ensemble.ladder, totals
            )
        first[chunk.rows] = predicted[0]
        floored += target.floored(predicted)
    return Judged(losses, bag, first, floored)
