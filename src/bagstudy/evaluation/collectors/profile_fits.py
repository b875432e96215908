"""Each model along the profile: the line through a population on which figures draw fits."""

from typing import Self

import numpy as np

from bagstudy.evaluation.collectors.collector import Collector, Targets
from bagstudy.evaluation.targets import Ensemble, EnsembleName
from bagstudy.evaluation.totals import Totals
from bagstudy.learners.learner import Job
from bagstudy.sources.design import Design
from bagstudy.sources.samples import Sample, Split

EXAMPLES = 10  # the first replicates, whose fits the figures show


class ProfileFits(Collector):
    splitter = Design

    def __init__(self, job: Job, design: Design) -> None:
        self.averaged = ("single", job.bagging.featured) if job.bagging.resamples else ()
        self.errors = Totals(design.response_scale)  # [point]
        self.squared = Totals(design.response_scale**2)  # [BAG or MEMBER, point]
        self.examples: dict[tuple[int, EnsembleName], np.ndarray] = {}  # by replicate
        self.first_members: dict[EnsembleName, np.ndarray] = {}  # of the first replicate
        self.first_sample: Sample | None = None

    def add(self, split: Split, ensemble: Ensemble, targets: Targets) -> None:
        replicate, name = split.id.number, ensemble.name
        if replicate >= EXAMPLES and name not in self.averaged:
            return
        ((chunk, members),) = targets["profile"].predictions(ensemble)
        if name in self.averaged:
            errors = members - chunk.y
            bag = errors.mean(axis=0)
            self.errors.add(name, replicate, bag)
            self.squared.add(name, replicate, np.array([bag**2, (errors**2).mean(axis=0)]))
        if replicate < EXAMPLES:
            self.examples[replicate, name] = members.mean(axis=0)
        if replicate == 0:
            self.first_members[name], self.first_sample = members, split.train.take(slice(500))

    def merge(self, later: Self) -> None:
        self.errors.merge(later.errors)
        self.squared.merge(later.squared)
        self.examples |= later.examples
