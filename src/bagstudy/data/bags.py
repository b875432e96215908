"""Aggregating and scoring folds: from members to held-out predictions, and to losses per block."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from bagstudy import tree
from bagstudy.data.folds import BLOCKS
from bagstudy.data.splits import Part
from bagstudy.fitting import resampling
from bagstudy.fitting.ensembles import Ensemble, Name, ensembles, judge
from bagstudy.fitting.loss import growing_bag, losses
from bagstudy.fitting.members import Members, Target
from bagstudy.job import Job, Resample
from bagstudy.sources.samples import Split


class HeldOut(NamedTuple):
    """What the models of one training set predict for the rows of its fold."""

    part: Part
    predictions: dict[Name, np.ndarray]
    floored: dict[Name, float]
    nodes: list[tree.Node] | None  # the single tree, in the first fold


class OutOfBag(NamedTuple):
    """Each is [stage, block], summed over the training rows that some member has not seen."""

    losses: np.ndarray
    rows: np.ndarray
    trees: np.ndarray


class Scores(NamedTuple):
    part: Part
    rows: dict[str, np.ndarray]  # per target: [block]
    losses: dict[tuple[str, Name], np.ndarray]  # per target and model: [bag or member, stage, block]
    out_of_bag: dict[Name, OutOfBag]


def aggregate(
    job: Job, splits: Iterable[tuple[Part, Split]], singles: Iterator[Members], bags: Iterator[Members]
) -> Iterator[HeldOut]:
    for part, split in splits:
        target = Target(job, split, "held_out" if part.inner else "validation")
        predictions, floored, nodes = {}, {}, None
        for ensemble in ensembles(job, split, singles, bags):
            judged = judge(ensemble, target)
            predictions[ensemble.name], floored[ensemble.name] = judged.prediction, judged.floored
            if ensemble.name == "single" and part == Part(0, False):
                nodes = ensemble.members.nodes
        yield HeldOut(part, predictions, floored, nodes)


def score(
    job: Job, splits: Iterable[tuple[Part, Split]], singles: Iterator[Members], bags: Iterator[Members]
) -> Iterator[Scores]:
    for part, split in splits:
        targets = {name: Target(job, split, name) for name in split.targets if name != "held_out"}
        rows = {name: np.bincount(target.sample.blocks, minlength=BLOCKS) for name, target in targets.items()}  # type: ignore[arg-type]
        scores = Scores(part, rows, {}, {})
        for ensemble in ensembles(job, split, singles, bags):
            for name, target in targets.items():
                summed = judge(ensemble, target).losses[target.family]
                scores.losses[name, ensemble.name] = np.pad(
                    summed, [(0, 0), (0, 0), (0, BLOCKS - target.blocks)]
                )
            if isinstance(ensemble.name, Resample) and not part.inner:
                scores.out_of_bag[ensemble.name] = _out_of_bag(
                    job, split, ensemble, ensemble.name, targets["training"]
                )
        yield scores


def _out_of_bag(job: Job, split: Split, ensemble: Ensemble, way: Resample, training: Target) -> OutOfBag:
    plan = resampling.plan(split, way)
    unseen = np.array(
        [np.packbits(tree.draw(plan, seed) == 0) for seed in resampling.seeds(split, way, job.trees)]
    )
    sums = np.zeros((3, len(ensemble.ladder), BLOCKS))
    for chunk, members in training.predictions(ensemble.members):
        heard = np.unpackbits(unseen[:, chunk.rows.start // 8 :], axis=1, count=len(chunk.y)).view(bool)
        starts = np.flatnonzero(np.diff(chunk.blocks, prepend=-1))
        for stage, (bag, trees) in enumerate(growing_bag(training.family, members, ensemble.ladder, heard)):
            loss = np.where(trees > 0, chunk.weight * losses(training.family, chunk.y, bag), 0)
            sums[:, stage, chunk.blocks[starts]] += np.add.reduceat([loss, trees > 0, trees], starts, axis=1)
    return OutOfBag(*sums)
