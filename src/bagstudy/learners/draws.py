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


def unmerged(split: Split) -> Split:
    """With a row for each of a simulation's merged rows. Those are no copies, so folds may part them."""
    if (copies := split.train.copies) is None:
        return split
    rows = np.random.default_rng(single_seed(split)).permutation(np.arange(len(copies)).repeat(copies))
    return split._replace(train=split.train.take(rows)._replace(copies=None))
