"""Each bag's loss on its training rows, where a row is predicted only by the members that did not draw it."""

from typing import NamedTuple, Self

import numpy as np

from bagstudy import tree
from bagstudy.averaging import growing_bag
from bagstudy.bagging import Resample
from bagstudy.evaluation.collectors.collector import Collector, Targets
from bagstudy.evaluation.targets import Ensemble
from bagstudy.learners import draws
from bagstudy.learners.learner import Job
from bagstudy.sources.partition import BLOCKS, Partition
from bagstudy.sources.samples import Split, SplitId


class OutOfBagSums(NamedTuple):
    """Each is [stage, block], summed over the training rows that some member did not draw."""

    losses: np.ndarray
    rows: np.ndarray
    trees: np.ndarray


class OutOfBagLosses(Collector):
    splitter = Partition

    def __init__(self, job: Job, partition: Partition) -> None:
        self.sums: dict[tuple[SplitId, Resample], OutOfBagSums] = {}

    def add(self, split: Split, ensemble: Ensemble, targets: Targets) -> None:
        if not (isinstance(ensemble.name, Resample) and split.id.is_reported):
            return
        training, (plan, seeds) = (
            targets["training"],
            draws.resamples(split, ensemble.name, ensemble.sizes[-1]),
        )
        bits = np.array([np.packbits(tree.draw(plan, seed) == 0) for seed in seeds])
        sums = np.zeros((3, len(ensemble.sizes), BLOCKS))
        for chunk, members in training.predictions(ensemble):
            left_out = np.unpackbits(bits[:, chunk.rows.start // 8 :], axis=1, count=len(chunk.y)).view(bool)
            starts = np.flatnonzero(np.diff(chunk.blocks, prepend=-1))
            for stage, (bag, trees) in enumerate(
                growing_bag(members, left_out, ensemble.sizes, training.class_shares)
            ):
                loss = np.where(trees > 0, chunk.weight * training.family.deviance(chunk.y, bag), 0)
                sums[:, stage, chunk.blocks[starts]] += np.add.reduceat(
                    [loss, trees > 0, trees], starts, axis=1
                )
        self.sums[split.id, ensemble.name] = OutOfBagSums(*sums)

    def merge(self, later: Self) -> None:
        self.sums |= later.sums
