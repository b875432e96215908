"""Which rows each member sees. No stream names the learner, so all learners get the same resamples."""

import numpy as np

from bagstudy import streams, tree
from bagstudy.bagging import Resample
from bagstudy.sources.samples import Split


def resamples(split: Split, resample: Resample, trees: int) -> tuple[tree.Resampling, np.ndarray]:
    """How to draw from the training set, and the seed of each member."""
    train = split.train
    units = train.size if train.groups is None else int(train.groups.max()) + 1
    plan = tree.Resampling(resample.size(units), resample.replace, train.copies, train.groups, len(train.y))
    return plan, streams.seeds(trees, *split.stream, "resample", *resample.rounded())


def single_seed(split: Split) -> int:
    return streams.key(*split.stream, "single")
