"""What each model predicts for the held-out rows of its fold."""

from typing import NamedTuple, Self

import numpy as np

from bagstudy import tree
from bagstudy.evaluation.collectors.collector import Collector, Targets
from bagstudy.evaluation.targets import Ensemble, EnsembleName
from bagstudy.learners.learner import Job
from bagstudy.sources.partition import Partition
from bagstudy.sources.samples import Split, SplitId


class Predicted(NamedTuple):
    values: np.ndarray
    floored: float  # how many rows an average member predicts at the floor


class HeldOutPredictions(Collector):
    splitter = Partition

    def __init__(self, job: Job, partition: Partition) -> None:
        self.predicted: dict[tuple[SplitId, EnsembleName], Predicted] = {}
        self.nodes: list[tree.Node] | None = None  # the first fold's single model, if it is a tree

    def add(self, split: Split, ensemble: Ensemble, targets: Targets) -> None:
        if not split.id.is_reported:
            return
        judged = targets["validation"].judge(ensemble)
        self.predicted[split.id, ensemble.name] = Predicted(judged.prediction, judged.floored)
        if (split.id, ensemble.name) == (SplitId(0), "single"):
            self.nodes = getattr(ensemble.members, "nodes", None)

    def merge(self, later: Self) -> None:
        self.predicted |= later.predicted
