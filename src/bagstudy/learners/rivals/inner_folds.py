"""The folds of the training rows on which a rival tunes itself."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from bagstudy.families import Family
from bagstudy.sources.samples import Sample

FOLDS = 5


def deal(train: Sample, seed: int) -> np.ndarray:
    """Each row's fold. A group stays in one."""
    return train.deal(FOLDS, np.random.default_rng(seed))


def splits(family: Family, train: Sample, fold: np.ndarray, enough: int) -> Iterator[tuple[Sample, Sample]]:
    """Rows to fit and rows to judge on, fold by fold, until about `enough` rows have been held out.

    A fold that leaves nothing to learn, or holds no claim, is passed over, so there may be none. A class that
    the fitted rows lack is not judged.
    """

    def usable() -> Iterator[tuple[Sample, Sample]]:
        for number in np.unique(fold):
            held = fold == number
            fitted = train.take(~held)
            if family.has_classes:
                held &= np.isin(train.y, fitted.y)
            can_judge = train.y[held].any() if family.has_positive_mean else held.any()
            if can_judge and fitted.size and np.ptp(fitted.y):
                yield fitted, train.take(held)

    return islice(usable(), -(-enough * FOLDS // train.size))
