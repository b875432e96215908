"""How far each model is from the true mean, at the points of a population."""

from typing import Self

import numpy as np

from bagstudy.evaluation.collectors.collector import Collector, Targets
from bagstudy.evaluation.targets import BAG, Ensemble, EnsembleName
from bagstudy.evaluation.totals import ByReplicate, Totals
from bagstudy.families.normal import Normal
from bagstudy.learners.learner import Job
from bagstudy.sources.design import Design
from bagstudy.sources.samples import Split

SINGLES = 1000  # the first replicates, whose single models are also averaged with each other
FEW_POINTS = 512  # up to which there is room for twice as many
SQUARED = Normal()  # bias and variance are on the squared scale in every family


class TruthErrors(Collector):
    splitter = Design

    def __init__(self, job: Job, design: Design) -> None:
        self.design, self.featured = design, job.bagging.resamples and job.bagging.featured
        scale = design.response_scale
        self.replicates, self.floored = Totals(), Totals()  # how many, and the share of points at the floor
        self.errors, self.first_errors = Totals(scale), Totals(scale)  # [point]; the second of one member
        self.squared, self.deviance = (
            Totals(scale**2),
            Totals(design.loss_scale),
        )  # [BAG or MEMBER, stage, set]
        self.distances = Totals(scale**2)  # [set]: squared, between the bags of matched resamples
        self.singles: list[np.ndarray] = []
        self.each = ByReplicate()  # the whole ensemble's excess error
        self._pairs = {resample: pair for pair in job.bagging.matched for resample in pair}
        self._unpaired: dict[EnsembleName, np.ndarray] = {}

    def add(self, split: Split, ensemble: Ensemble, targets: Targets) -> None:
        points, replicate, name = targets["points"], split.id.number, ensemble.name
        judged, truth = points.judge(ensemble, SQUARED), points.sample.y
        self.squared.add(name, replicate, judged.losses[SQUARED])
        self.errors.add(name, replicate, judged.prediction - truth)
        self.each.add(name, judged.losses[points.family][BAG, -1].sum())
        if not points.family.has_squared_loss:
            self.deviance.add(name, replicate, judged.losses[points.family])
            self.floored.add(name, replicate, judged.floored / len(truth))
        if name == "single":
            self.replicates.add(name, replicate, 1.0)
            kept = SINGLES * (2 if len(truth) <= FEW_POINTS else 1)
            self.singles += [judged.prediction] * (replicate < kept and bool(self.featured))
        if name == self.featured:
            self.first_errors.add(name, replicate, judged.first - truth)
        if name in self._pairs:
            self._unpaired[name] = judged.prediction
            if all(resample in self._unpaired for resample in self._pairs[name]):
                replacing, without = map(self._unpaired.pop, self._pairs[name])
                squares = (points.sample.weight * (replacing - without) ** 2).reshape(points.blocks, -1)
                self.distances.add(self._pairs[name][1], replicate, squares.sum(axis=1))

    def merge(self, later: Self) -> None:
        for name, totals in vars(self).items():
            if isinstance(totals, Totals | ByReplicate):
                totals.merge(getattr(later, name))
        self.singles += later.singles


class InfiniteFit(Collector):
    """What the learner predicts at the points, once fitted to the sample behind estimation bias."""

    splitter, purposes = Design, ("infinite",)

    def __init__(self, job: Job, design: Design) -> None:
        self.prediction = np.empty(0)

    def add(self, split: Split, ensemble: Ensemble, targets: Targets) -> None:
        if ensemble.name == "single":
            self.prediction = targets["points"].judge(ensemble).prediction

    def merge(self, later: Self) -> None:
        """That sample belongs to the first batch."""
