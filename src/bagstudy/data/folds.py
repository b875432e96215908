"""Dealing rows into folds that are alike, without parting any group."""

import numpy as np

from bagstudy import streams
from bagstudy.errors import StudyError
from bagstudy.sources.samples import Sample

BLOCKS = (
    1000  # standard errors come from this many random blocks of whole groups, or from the groups if fewer
)
NEVER = -1  # the fold of a row that only trains


def units(sample: Sample) -> np.ndarray:
    """Each row's group; without groups, a row is its own."""
    return np.arange(len(sample.y)) if sample.groups is None else sample.groups


def deal(sample: Sample, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold. Groups are sorted by their response, and each run of `folds` is dealt at random."""
    unit = units(sample)
    sizes = np.bincount(unit)
    response = np.bincount(unit, sample.y * sample.weight).astype(
        np.float32
    )  # equal but for rounding is a tie
    order = np.lexsort((rng.random(len(sizes)), sizes, response))
    rounds = rng.permuted(np.tile(np.arange(folds), (-(-len(sizes) // folds), 1)), axis=1)
    fold = np.empty(len(sizes), dtype=np.int64)
    fold[order[::-1]] = rounds.ravel()[: len(sizes)]
    return fold[unit]


def assign(
    sample: Sample, folds: int, holdout: np.ndarray | None, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's fold and block."""
    unit = units(sample)
    count = int(unit.max()) + 1
    if holdout is not None:
        fold = np.where(holdout, 0, NEVER)
    elif count < folds:
        kind = "rows" if sample.groups is None else "groups"
        raise StudyError(f"validation.folds: {folds} folds need as many {kind}, and the table has {count}.")
    else:
        fold = deal(sample, folds, streams.generator(seed, "folds"))
    # Held-out groups come first, so that they have a block each for as long as the blocks last.
    held = np.bincount(unit, fold != NEVER) > 0
    order = np.lexsort((streams.generator(seed, "blocks").random(count), ~held))
    return fold, (np.argsort(order) % BLOCKS)[unit]
