"""The loop that shows every fitted model of a batch to the collectors."""

from collections.abc import Iterable, Iterator

import numpy as np

from bagstudy.bagging import Resample, bag_sizes
from bagstudy.evaluation.collectors.collector import Collected, Collector, Targets
from bagstudy.evaluation.targets import Ensemble, Target
from bagstudy.learners.learner import Job
from bagstudy.learners.members import Constant, Failure, Fit, Members, PrunedTrees, StoredPredictions
from bagstudy.sources.samples import Split, SplitId


class Fits:
    """The fitting steps' records, found by what they were fitted to. Each is read only when it is due."""

    def __init__(self, singles: Iterator[Fit], bags: Iterator[Fit]) -> None:
        self._singles, self._bags = singles, bags
        self._waiting: dict[tuple[SplitId, Resample | None], Members] = {}

    def take(self, split: SplitId, resample: Resample | None) -> Members:
        while (split, resample) not in self._waiting:
            if (fit := next(self._bags if resample else self._singles, None)) is None:
                raise LookupError(f"no members were fitted to {split} with {resample}")
            self._waiting[fit.split, fit.resample] = fit.members
        return self._waiting.pop((split, resample))


def evaluate(job: Job, splits: Iterable[Split], fits: Fits, collectors: list[Collector]) -> Collected:
    targets: Targets = {}
    for split in splits:
        # A target that all replicates share is laid out once.
        kept = {name: target for name, target in targets.items() if target.sample is split.targets.get(name)}
        targets = {name: kept.get(name) or Target(job, split, name) for name in split.targets}
        interested = [collector for collector in collectors if split.id.purpose in collector.purposes]
        for ensemble in _ensembles(job, split, fits):
            if isinstance(ensemble.members, Failure):
                return Collected(collectors, ensemble.members.reason)
            for collector in interested:
                if collector.takes_prunings or not isinstance(ensemble.members, PrunedTrees):
                    collector.add(split, ensemble, targets)
    return Collected(collectors)


def _ensembles(job: Job, split: Split, fits: Fits) -> Iterator[Ensemble]:
    one, sizes = np.array([1]), np.array(bag_sizes(job.bagging.trees))
    if split.truth:
        yield Ensemble(
            "truth", StoredPredictions({name: mean[None] for name, mean in split.truth.items()}), one
        )
    yield Ensemble("constant", Constant(job.learner.family.constant(split.train.y, split.train.weight)), one)
    yield Ensemble("single", fits.take(split.id, None), one)
    for resample in job.resamples_of(split):
        yield Ensemble(resample, fits.take(split.id, resample), sizes)
