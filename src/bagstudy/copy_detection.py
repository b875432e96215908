"""Telling copies of one observation from rows that merely have the same features."""

import numpy as np

MOST_PER_CELL = 10  # in larger cells of equal features, a tree gains nothing from recognising a row


def cells(x: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """A code for each row, the same for rows with equal features and exposure, in order of appearance."""
    order, tied = _sorted(x, weight)
    firsts = np.minimum.reduceat(order, np.flatnonzero(np.append(True, ~tied)))
    codes = np.empty(len(order), dtype=np.int64)
    codes[order] = firsts.argsort().argsort()[np.append(0, np.cumsum(~tied))]
    return codes


def has_copies(x: np.ndarray, weight: np.ndarray, y: np.ndarray) -> bool:
    """Whether rows with equal features agree in their response far more often than near neighbours do.

    In a portfolio, most pairs agree because neither has a claim. So pairs that share the most frequent
    response are left out. Of the others, tied pairs must disagree at most half as often as neighbours, by
    at least four standard errors.
    """
    order, tied = _sorted(x, weight)
    if not tied.any() or len(order) > MOST_PER_CELL * np.sum(~tied):
        return False
    values, counts = np.unique(y := y[order], return_counts=True)
    telling = (y[1:] != values[counts.argmax()]) | (y[:-1] != values[counts.argmax()])
    ties, near = ((y[1:] != y[:-1])[telling & side] for side in (tied, ~tied))
    if not (len(ties) and len(near)):
        return False
    chance = (near.sum() + 1) / (len(near) + 2)
    noise = np.sqrt(chance * (1 - chance) * (1 / len(ties) + 1 / len(near)))
    return bool(ties.mean() <= chance / 2 and chance - ties.mean() > 4 * noise)


def _sorted(x: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order in which neighbours differ in the finest features, and whether each equals the next."""
    columns = [np.unique(column, return_inverse=True)[1] for column in (*x.T, weight)]
    rank = np.zeros(len(x), dtype=np.int64)
    for codes in sorted(columns, key=np.max):
        if (rank.max() + 1.0) * (codes.max() + 1) > 2**62:
            rank = np.unique(rank, return_inverse=True)[1]
        rank = rank * (codes.max() + 1) + codes
    shuffled = np.random.default_rng(0).permutation(len(rank))  # a file may be sorted by its response
    order = shuffled[np.argsort(rank[shuffled], kind="stable")]
    return order, np.diff(rank[order]) == 0
