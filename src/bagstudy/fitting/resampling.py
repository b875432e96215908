"""Which rows each member sees. No stream names the learner, so all learners get the same resamples."""

import numpy as np

from bagstudy import streams, tree
from bagstudy.job import Resample
from bagstudy.sources.samples import Split


def plan(split: Split, way: Resample) -> tree.Resampling:
    train = split.train
    units = train.size if train.groups is None else int(train.groups.max()) + 1
    return tree.Resampling(way.size(units), way.replace, train.copies, train.groups, len(train.y))


def seeds(split: Split, way: Resample, trees: int) -> np.ndarray:
    return streams.seeds(trees, *split.stream, "resample", *way.rounded())


def single_seed(split: Split) -> int:
    return streams.key(*split.stream, "single")
