"""The loss of each family, and the losses of a bag as it grows."""

from collections.abc import Iterator

import numpy as np

from bagstudy.compiled import jit

_NORMAL, _POISSON, _GAMMA, _CATEGORICAL = range(4)
_CODES = {"normal": _NORMAL, "poisson": _POISSON, "gamma": _GAMMA, "categorical": _CATEGORICAL}
_TILE = 1024  # rows whose running totals stay in the fastest cache


@jit
def _loss(family: int, y: float, mu: float) -> float:
    """The unit deviance, or for classes the 0-1 loss. With the true mean as y it is the excess error."""
    if family == _NORMAL:
        return (y - mu) ** 2
    if family == _POISSON:
        return 2 * (y * np.log(y / mu) - y + mu) if y > 0 else 2 * mu
    if family == _GAMMA:
        return 2 * (y / mu - 1 - np.log(y / mu))
    return 1.0 if y != mu else 0.0


@jit
def _each_loss(family: int, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    losses = np.empty(mu.shape)
    for model in range(len(mu)):
        for i in range(len(y)):
            losses[model, i] = _loss(family, y[i], mu[model, i])
    return losses


def losses(family: str, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """The loss of each prediction; the last axis of `mu` runs along `y`."""
    predictions = np.array(mu, dtype=float, order="C").reshape(-1, len(y))
    return _each_loss(_CODES[family], np.array(y, dtype=float), predictions).reshape(mu.shape)


@jit(fastmath={"reassoc"})
def _total_loss(family: int, y: np.ndarray, weight: np.ndarray, sums: np.ndarray, count: int) -> float:
    total, share = 0.0, 1.0 / count
    if family == _NORMAL:  # a loop of its own, which the compiler can vectorise
        for i in range(len(y)):
            total += weight[i] * _loss(_NORMAL, y[i], sums[i] * share)
    else:
        for i in range(len(y)):
            total += weight[i] * _loss(family, y[i], sums[i] * share)
    return total


@jit
def _add_means(
    family: int,
    members: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    blocks: np.ndarray,
    ladder: np.ndarray,
    totals: np.ndarray,
) -> np.ndarray:
    bag = np.zeros(len(y))
    start = 0
    while start < len(y):
        stop = start + 1
        while stop < min(len(y), start + _TILE) and blocks[stop] == blocks[start]:
            stop += 1
        ys, weights, sums = y[start:stop], weight[start:stop], bag[start:stop]
        stage, alone = 0, 0.0
        for member in range(len(members)):
            predicted = members[member, start:stop]
            alone += _total_loss(family, ys, weights, predicted, 1)
            for i in range(len(sums)):
                sums[i] += predicted[i]
            if member + 1 == ladder[stage]:
                totals[0, stage, blocks[start]] += _total_loss(family, ys, weights, sums, member + 1)
                totals[1, stage, blocks[start]] += alone / (member + 1)
                stage += 1
        start = stop
    for i in range(len(bag)):
        bag[i] /= len(members)
    return bag


def add_losses(
    family: str,
    members: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    blocks: np.ndarray,
    ladder: np.ndarray,
    totals: np.ndarray,
) -> np.ndarray:
    """Add to `totals[0, stage, block]` the loss of the bag of the first `ladder[stage]` members, and to
    `totals[1, stage, block]` the mean loss of those members on their own. Returns the whole bag's prediction.
    """
    if family != "categorical":
        return _add_means(_CODES[family], members, y, weight, blocks, ladder, totals)
    alone = np.cumsum(members != y, axis=0)
    for stage, (bag, _) in enumerate(growing_bag(family, members, ladder, np.ones(members.shape, bool))):
        for kind, loss in enumerate([bag != y, alone[ladder[stage] - 1] / ladder[stage]]):
            totals[kind, stage] += np.bincount(blocks, weight * loss, totals.shape[2])
    return bag


def growing_bag(
    family: str, members: np.ndarray, ladder: np.ndarray, heard: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """At each stage, each row's mean or majority among the members heard for it, and how many those are.

    A tied vote goes to the lowest code, which is the most frequent class. A row with no member gets 0.
    """
    rows = np.arange(members.shape[1])
    voting = family == "categorical"
    tally = np.zeros((int(members.max()) + 1 if voting else 1, len(rows)))
    counts = np.zeros(len(rows))
    for member, (predicted, used) in enumerate(zip(members, heard, strict=True), start=1):
        counts += used
        if voting:
            tally[predicted.astype(int), rows] += used
        else:
            tally[0] += predicted * used
        if member in ladder:
            yield tally.argmax(axis=0) * 1.0 if voting else tally[0] / np.maximum(counts, 1), counts.copy()


def warm() -> None:
    """Compile the kernels of this module."""
    one, index = np.ones(1), np.zeros(1, dtype=np.int64)
    losses("normal", one, one)
    add_losses("normal", np.ones((1, 1)), one, one, index, index + 1, np.zeros((2, 1, 1)))
