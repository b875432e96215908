"""How often a bag of probabilities names the wrong class: by their mean, and by their majority vote."""

from typing import Self

import numpy as np

from bagstudy.evaluation.collectors.collector import Collector, Targets
from bagstudy.evaluation.targets import Ensemble
from bagstudy.evaluation.totals import Totals
from bagstudy.learners.learner import Job
from bagstudy.sources.design import Design
from bagstudy.sources.samples import Split

MEAN, VOTE = 0, 1


class Misclassification(Collector):
    """Where the true probability is μ, to name the event is wrong with chance 1 − μ. A tie tosses a coin."""

    splitter = Design

    def __init__(self, job: Job, design: Design) -> None:
        self.errors = Totals()  # [MEAN or VOTE, stage, set]

    def add(self, split: Split, ensemble: Ensemble, targets: Targets) -> None:
        if not (points := targets["points"]).family.is_probability:
            return
        errors = np.zeros((2, len(ensemble.sizes), points.blocks))
        for chunk, members in points.predictions(ensemble):
            starts = np.flatnonzero(np.diff(chunk.blocks, prepend=-1))
            for way, leanings in ((MEAN, members - 0.5), (VOTE, np.sign(members - 0.5))):
                side = np.sign(np.cumsum(leanings, axis=0)[ensemble.sizes - 1])
                wrong = chunk.weight * (0.5 - side * (chunk.y - 0.5))
                errors[way][:, chunk.blocks[starts]] += np.add.reduceat(wrong, starts, axis=1)
        self.errors.add(ensemble.name, split.id.number, errors)

    def merge(self, later: Self) -> None:
        self.errors.merge(later.errors)
