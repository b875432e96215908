"""Each model's loss on its validation rows and on its training rows."""

from typing import NamedTuple, Self

import numpy as np

from bagstudy.evaluation.collectors.collector import Collector, Targets
from bagstudy.evaluation.targets import Ensemble, EnsembleName
from bagstudy.evaluation.totals import Totals
from bagstudy.learners.learner import Job
from bagstudy.sources.design import Design
from bagstudy.sources.partition import BLOCKS, Partition
from bagstudy.sources.samples import Split, SplitId, TargetName

SAMPLES: tuple[TargetName, ...] = ("validation", "training")


class MeanLosses(Collector):
    """Replicates are independent, so each needs only its mean loss."""

    splitter = Design

    def __init__(self, job: Job, design: Design) -> None:
        self.means = Totals(design.loss_scale)  # by target and ensemble: [BAG or MEMBER, stage, 1]

    def add(self, split: Split, ensemble: Ensemble, targets: Targets) -> None:
        for name in SAMPLES:
            losses = targets[name].judge(ensemble).losses[targets[name].family]
            self.means.add((name, ensemble.name), split.id.number, losses / targets[name].sample.size)

    def merge(self, later: Self) -> None:
        self.means.merge(later.means)


class BlockSums(NamedTuple):
    losses: np.ndarray  # [BAG or MEMBER, stage, block]
    rows: np.ndarray  # [block]


class BlockLosses(Collector):
    """Folds share their rows, so losses are kept for each block of rows."""

    splitter, purposes = Partition, ("main", "inner")

    def __init__(self, job: Job, partition: Partition) -> None:
        self.sums: dict[tuple[SplitId, TargetName, EnsembleName], BlockSums] = {}

    def add(self, split: Split, ensemble: Ensemble, targets: Targets) -> None:
        for name, target in ((name, targets[name]) for name in SAMPLES if name in targets):
            losses = np.pad(
                target.judge(ensemble).losses[target.family], [(0, 0), (0, 0), (0, BLOCKS - target.blocks)]
            )
            rows = sum(np.bincount(chunk.blocks, minlength=BLOCKS) for chunk in target.chunks)
            self.sums[split.id, name, ensemble.name] = BlockSums(losses, np.asarray(rows))

    def merge(self, later: Self) -> None:
        self.sums |= later.sums
