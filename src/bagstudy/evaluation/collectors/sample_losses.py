"""Each model's loss on its validation rows and on its training rows."""

from typing import ClassVar, NamedTuple, Self

import numpy as np

from bagstudy.bagging import Resample
from bagstudy.evaluation.collectors.collector import Collector, Targets
from bagstudy.evaluation.targets import BAG, MEMBER, Ensemble, EnsembleName, Target
from bagstudy.evaluation.totals import ByReplicate, Totals
from bagstudy.learners.learner import Job
from bagstudy.learners.members import PrunedTrees
from bagstudy.sources.design import Design
from bagstudy.sources.partition import BLOCKS, Partition
from bagstudy.sources.samples import Split, SplitId, TargetName


class MeanLosses(Collector):
    """Replicates are independent, so each needs only its mean loss per unit of exposure."""

    splitter = Design

    def __init__(self, job: Job, design: Design) -> None:
        self.means = Totals(design.loss_scale)  # by target and ensemble: [BAG or MEMBER, stage, 1]
        self.each = ByReplicate()  # the whole ensemble's, on the validation rows
        self.exposure = design.mean_exposure

    def add(self, split: Split, ensemble: Ensemble, targets: Targets) -> None:
        for name in ("validation", "training"):
            losses = targets[name].judge(ensemble).losses[targets[name].family]
            means = losses / (targets[name].sample.size * self.exposure)
            self.means.add((name, ensemble.name), split.id.number, means)
            if name == "validation":
                self.each.add(ensemble.name, means[BAG, -1, 0])

    def merge(self, later: Self) -> None:
        self.means.merge(later.means)
        self.each.merge(later.each)


class BlockSums(NamedTuple):
    """The last axis of each is the block. A learner has one variant, unless it is a search over prunings."""

    rows: np.ndarray
    bags: np.ndarray  # [variant, stage]; a search has only the last stage
    member: np.ndarray | None = None  # the mean of the members' own losses
    limit: np.ndarray | None = None  # [variant]: the loss of an endless bag
    leaves: np.ndarray | None = None  # [variant], without blocks: the mean of a search's trees


class ValidationLosses(Collector):
    """Folds share their rows, so losses are kept for each block of rows.

    A bag of B members has the loss L + w / B, where L is that of an endless bag. Its two halves have
    L + 2w / B on average, so L is twice the bag's loss less that of its halves.
    """

    splitter, takes_prunings = Partition, True
    purposes: ClassVar[tuple[str, ...]] = ("main", "inner")
    target: ClassVar[TargetName] = "validation"

    def __init__(self, job: Job, partition: Partition) -> None:
        self.sums: dict[tuple[SplitId, EnsembleName], BlockSums] = {}

    def add(self, split: Split, ensemble: Ensemble, targets: Targets) -> None:
        if target := targets.get(self.target):
            rows = np.bincount(np.asarray(target.sample.blocks), minlength=BLOCKS)
            add_up = _of_prunings if isinstance(ensemble.members, PrunedTrees) else _of_members
            self.sums[split.id, ensemble.name] = add_up(target, ensemble, rows)

    def merge(self, later: Self) -> None:
        self.sums |= later.sums


class TrainingLosses(ValidationLosses):
    purposes, takes_prunings, target = ("main",), False, "training"


def _of_members(target: Target, ensemble: Ensemble, rows: np.ndarray) -> BlockSums:
    judged = target.judge(ensemble)
    losses = np.pad(judged.losses[target.family], [(0, 0), (0, 0), (0, BLOCKS - target.blocks)])
    limit = None
    if isinstance(ensemble.name, Resample) and ensemble.sizes[-1] > 1 and not target.family.has_classes:
        halves = _halves(judged.first_half, judged.prediction, ensemble.sizes[-1])
        limit = 2 * losses[BAG, -1:] - _shares(ensemble.sizes[-1]) @ target.block_losses(slice(None), halves)
    return BlockSums(rows, losses[BAG][None], losses[MEMBER, -1], limit)


def _of_prunings(target: Target, ensemble: Ensemble, rows: np.ndarray) -> BlockSums:
    """Of the whole bags only. A search fits its pick again, and that fit is judged as it grows."""
    assert isinstance(ensemble.members, PrunedTrees)
    members, trees, shares = ensemble.members, int(ensemble.sizes[-1]), target.class_shares
    has_limit, leaves = trees > 1 and shares is None, members.prunings.leaves().mean(axis=0)
    members = members if shares is None else members.voting()
    bags, halves = np.zeros(1), np.zeros(1)
    for chunk in target.chunks:
        *first, whole = members.predict_stages(chunk, [trees // 2] * has_limit + [trees])  # [variant, row]
        if shares is not None:  # a tie goes to the more frequent class
            whole = np.where(whole == 0.5, shares.argmax(), whole > 0.5) * 1.0
        bags = bags + target.block_losses(chunk.rows, whole)
        if has_limit:
            halves = halves + target.block_losses(chunk.rows, _halves(first[0], whole, trees))
    limit = 2 * bags - np.tensordot(_shares(trees), halves, 1) if has_limit else None
    return BlockSums(rows, bags[:, None], None, limit, leaves)


def _halves(first: np.ndarray, whole: np.ndarray, trees: int) -> np.ndarray:
    """The predictions of a bag's first half and of the rest."""
    return np.array([first, (whole - _shares(trees)[0] * first) / _shares(trees)[1]])


def _shares(trees: int) -> np.ndarray:
    return np.array([trees // 2, trees - trees // 2]) / trees
