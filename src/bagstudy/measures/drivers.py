"""What drives a model's predictions: each feature's importance, and its partial dependence."""

from collections.abc import Iterator

import numpy as np

from bagstudy import streams
from bagstudy.evaluation.refits import predict
from bagstudy.learners.learner import Job
from bagstudy.measures.estimate import Estimate
from bagstudy.sources.partition import BLOCKS, Partition
from bagstudy.sources.samples import Split

MOST_PREDICTED = 400_000  # rows per fold, over all the shuffled features
MOST_VALUES = 20_000_000  # and their rows × features
AVERAGED_ROWS = 500


def importance(partition: Partition, job: Job, threads: int) -> list[Estimate]:
    """Per feature, how much the mean held-out loss rises when its values are shuffled among the rows.

    A feature that tells nothing of the response then changes nothing on average, however many levels it has.
    """
    features = partition.dataset.sample.x.shape[1]
    most = max(10, min(MOST_PREDICTED, MOST_VALUES // features) // (features + 1))
    rises, counts = np.zeros((features, BLOCKS)), np.zeros(BLOCKS)
    for split in map(partition.split, partition.reported):
        rng, held = streams.generator(*split.stream, "importance"), split.targets["validation"]
        held = held.take(np.sort(rng.permutation(len(held.y))[:most]))
        x = np.tile(held.x, (features + 1, 1, 1))
        for j in range(features):
            x[j, :, j] = rng.permutation(held.x[:, j])
        predicted = predict(job, split, x.reshape(-1, features), threads).reshape(features + 1, -1)
        losses, blocks = held.weight * job.learner.family.deviance(held.y, predicted), np.asarray(held.blocks)
        rises += [np.bincount(blocks, rise, BLOCKS) for rise in losses[:-1] - losses[-1]]
        counts += np.bincount(blocks, minlength=BLOCKS)
    return [Estimate.ratio(rise, counts, "blocks") for rise in rises]


def partial_dependence(
    split: Split, job: Job, grids: list[list[float]], threads: int
) -> Iterator[np.ndarray]:
    """Per feature, the mean prediction if every row had each value of its grid.

    The mean is over some of the training rows, weighted by their exposure.
    """
    most = min(AVERAGED_ROWS, max(10, MOST_VALUES // split.train.x.shape[1] // max(1, sum(map(len, grids)))))
    rows = split.train.take(
        streams.generator(*split.stream, "effects").permutation(len(split.train.y))[:most]
    )
    changes = [(j, value) for j, grid in enumerate(grids) for value in grid]
    x = np.tile(rows.x, (len(changes), 1, 1))
    for at, (j, value) in enumerate(changes):
        x[at, :, j] = value
    predicted = predict(job, split, x.reshape(-1, x.shape[2]), threads).reshape(len(changes), -1)
    return iter(np.split(predicted @ rows.weight / rows.weight.sum(), np.cumsum(list(map(len, grids)))[:-1]))
