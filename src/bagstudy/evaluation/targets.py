"""Running the members of a bag on a target, and adding up their losses."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

import numpy as np

from bagstudy.averaging import growing_bag
from bagstudy.bagging import Resample
from bagstudy.families import Family, deviances
from bagstudy.learners.learner import Job
from bagstudy.learners.members import Chunk, Members, Plain, Trees
from bagstudy.sources.partition import BLOCKS
from bagstudy.sources.samples import Split, TargetName

PREDICTIONS_AT_ONCE = 2**20
FLOOR = 1e-3  # of the overall mean; stands in for a prediction at which the deviance would be infinite
VANISHING = 1e-30  # of the floor. A smaller prediction counts as 0, since its loss could overflow
BAG, MEMBER = 0, 1  # the first axis of summed losses: those of the bag, and the mean of its members' own

EnsembleName = Literal["truth", "constant", "single"] | Resample


class Ensemble(NamedTuple):
    """The members of a bag, or a model that stands alone as a bag of one."""

    name: EnsembleName
    members: Members
    sizes: np.ndarray  # the numbers of members at which it is judged, called its stages


class Judgement(NamedTuple):
    losses: dict[Family, np.ndarray]  # [BAG or MEMBER, stage, block]
    prediction: np.ndarray  # of the whole bag
    first: np.ndarray  # the prediction of its first member
    first_half: np.ndarray  # and the mean of its first half, on a table
    floored: float  # how many rows an average member predicts at the floor or the cap


class Target:
    """A named set of rows, laid out once for all the models that are judged on it."""

    def __init__(self, job: Job, split: Split, name: TargetName) -> None:
        self.sample, self.family = split.targets[name], job.learner.family
        self.blocks = 1 if self.sample.blocks is None else int(self.sample.blocks[-1]) + 1
        self.floor = FLOOR * split.overall_mean if self.family.has_positive_mean else None
        self.cap = 1 - FLOOR * (1 - split.overall_mean) if self.family.is_probability else None
        self.class_shares, self.has_halves = None, split.truth is None
        if self.family.has_classes:
            self.class_shares = np.bincount(split.train.y.astype(int)) / len(split.train.y)
        step = 256 * max(
            1, PREDICTIONS_AT_ONCE // max(job.bagging.trees, 4 * len(job.learner.variants)) // 256
        )
        self.chunks = [
            Chunk(name, self.sample, slice(i, i + step)) for i in range(0, len(self.sample.y), step)
        ]

    def predictions(self, ensemble: Ensemble) -> Iterator[tuple[Chunk, np.ndarray]]:
        """Each chunk with its [member, row] predictions. All but the truth's have a finite loss."""
        for chunk in self.chunks:
            predicted = cast(Plain, ensemble.members).predict(chunk)
            if self.family.has_classes and isinstance(
                ensemble.members, Trees
            ):  # leaves hold the share of class 1
                predicted = (predicted > 0.5) * 1.0
            yield chunk, predicted if ensemble.name == "truth" else self._inside(predicted)

    def combine(self, members: np.ndarray) -> np.ndarray:
        """The whole bag's prediction, from its [member, row] ones."""
        if self.class_shares is None:
            return members.mean(axis=0)
        return next(growing_bag(members, np.ones(members.shape, bool), [len(members)], self.class_shares))[0]

    def judge(self, ensemble: Ensemble, *more: Family) -> Judgement:
        """Under the loss of the study's family, and of any more families."""
        losses = {family: np.zeros((2, len(ensemble.sizes), self.blocks)) for family in (self.family, *more)}
        (bag, first, first_half), floored = np.empty((3, len(self.sample.y))), 0.0
        for chunk, members in self.predictions(ensemble):
            for family, totals in losses.items():
                if family.has_classes:
                    bag[chunk.rows] = self._add_vote_losses(chunk, members, ensemble.sizes, totals)
                else:
                    rows = chunk.y, chunk.weight, chunk.blocks
                    deviances.add_bag_losses(
                        family.loss, members, *rows, ensemble.sizes, totals, bag[chunk.rows]
                    )
            first[chunk.rows] = members[0]
            if self.has_halves:
                first_half[chunk.rows] = members[: max(1, len(members) // 2)].mean(axis=0)
            for limit in {self.floor, self.cap} - {None}:
                floored += np.count_nonzero(members == limit) / len(members)
        return Judgement(losses, bag.copy(), first, first_half, floored)

    def block_losses(self, rows: slice, predicted: np.ndarray) -> np.ndarray:
        """From [..., row] predictions for these rows of a table to [..., block] sums of their losses."""
        part = self.sample.take(rows)
        return deviances.by_block(
            self.family.loss, part.y, part.weight, np.asarray(part.blocks), self._inside(predicted), BLOCKS
        )

    def _inside(self, predicted: np.ndarray) -> np.ndarray:
        """With the floor in place of 0 or less, and the cap in place of a probability of 1 or more."""
        if self.floor is not None and predicted.min() <= (zero := VANISHING * self.floor):
            predicted = np.where(predicted > zero, predicted, self.floor)
        if self.cap is not None and predicted.max() >= 1:
            predicted = np.where(predicted < 1, predicted, self.cap)
        return predicted

    def _add_vote_losses(
        self, chunk: Chunk, members: np.ndarray, sizes: np.ndarray, totals: np.ndarray
    ) -> np.ndarray:
        wrong = np.cumsum(members != chunk.y, axis=0)
        votes = growing_bag(members, np.ones(members.shape, bool), sizes, self.class_shares)
        for stage, (bag, _) in enumerate(votes):
            for kind, loss in ((BAG, bag != chunk.y), (MEMBER, wrong[sizes[stage] - 1] / sizes[stage])):
                totals[kind, stage] += np.bincount(chunk.blocks, chunk.weight * loss, self.blocks)
        return bag
