"""Every model's losses on a table, block by block and fold by fold, and their means."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from bagstudy.bagging import Resample, bag_sizes
from bagstudy.evaluation.collectors.collector import Collected
from bagstudy.evaluation.collectors.out_of_bag_losses import OutOfBagLosses
from bagstudy.evaluation.collectors.sample_losses import BlockSums, TrainingLosses, ValidationLosses
from bagstudy.evaluation.targets import EnsembleName
from bagstudy.families import Family
from bagstudy.learners.learner import Job, Learner
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CONSTANT, Model, rival
from bagstudy.sources.samples import SplitId


def model_of(learner: Learner, name: EnsembleName, trees: int) -> Model:
    """The model that all the members of an ensemble make together."""
    if isinstance(name, Resample):
        return Model(learner.name, "bagged", name, trees)
    return (
        CONSTANT
        if name == "constant"
        else rival(learner.name)
        if learner.is_rival
        else Model(learner.name, "single")
    )


class FoldLosses:
    def __init__(self, family: Family) -> None:
        # Per model, measure and fold: the sum and the row count of each block.
        self.sums: dict[tuple[Model, str], dict[SplitId, tuple[np.ndarray, np.ndarray]]] = defaultdict(dict)
        self.leaves: dict[Model, list[float]] = defaultdict(list)  # of a search's trees, per main fold
        self.are_votes = family.has_classes

    def add_validation(self, job: Job, collected: Collected) -> None:
        for (split, name), sums in collected[ValidationLosses].sums.items():
            prefix = "inner_" * (split.purpose == "inner")
            if sums.leaves is not None and not prefix:
                for learner, leaves in zip(job.learner.variants, sums.leaves, strict=True):
                    self.leaves[model_of(learner, name, job.bagging.trees)].append(leaves)
            for model, limit, losses in _models(job, name, sums):
                self.sums[model, f"{prefix}{limit}validation_error"][split] = losses, sums.rows

    def add_training(self, job: Job, collected: Collected) -> None:
        for (split, name), sums in (training := collected[TrainingLosses].sums).items():
            for model, _, losses in _models(job, name, sums._replace(limit=None)):
                self.sums[model, "training_error"][split] = losses, sums.rows
        for (split, name), (losses, rows, trees) in collected[OutOfBagLosses].sums.items():
            for stage, count in enumerate(bag_sizes(job.bagging.trees)):
                model, all_rows = model_of(job.learner, name, count), training[split, name].rows
                self.sums[model, "out_of_bag_error"][split] = losses[stage], rows[stage]
                self.sums[model, "out_of_bag_trees"][split] = trees[stage], rows[stage]
                self.sums[model, "share_never_out_of_bag"][split] = all_rows - rows[stage], all_rows

    def by_repeat(self, model: Model, measure: str) -> np.ndarray:
        """[repeat, sum or count, block]. A row stays in one block throughout."""
        folds = self.sums[model, measure]
        repeats = sorted({split.repeat for split in folds})
        return np.array(
            [np.sum([sums for split, sums in folds.items() if split.repeat == r], axis=0) for r in repeats]
        )

    def mean(self, model: Model, measure: str) -> Estimate:
        """A vote near a boundary turns on the luck of the folds, and that noise does fall with repeats."""
        repeats = self.by_repeat(model, measure)
        if self.are_votes:
            repeats = repeats.sum(axis=0, keepdims=True)
        return Estimate.over_repeats([Estimate.ratio(sums, rows, "blocks") for sums, rows in repeats])


def _models(job: Job, name: EnsembleName, sums: BlockSums) -> Iterator[tuple[Model, str, np.ndarray]]:
    """Each model of an ensemble, the start of the measure's name, and its losses."""
    for at, learner in enumerate(job.learner.variants[: len(sums.bags)]):
        if not isinstance(name, Resample):
            yield model_of(learner, name, 1), "", sums.bags[at, 0]
            continue
        if sums.member is not None:
            yield Model(learner.name, "member", name), "", sums.member
        for stage, trees in enumerate(bag_sizes(job.bagging.trees)[-sums.bags.shape[1] :]):
            yield model_of(learner, name, trees), "", sums.bags[at, stage]
        if sums.limit is not None:
            yield model_of(learner, name, job.bagging.trees), "limit_", sums.limit[at]
