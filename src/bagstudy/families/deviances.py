"""The families' losses as compiled code: of each prediction, and of a bag as it grows."""

import numpy as np

from bagstudy.compiled import inline, kernel, step
from bagstudy.families.family import BINOMIAL, GAMMA, NORMAL, POISSON, TWEEDIE

LossCode = tuple[int, float]  # `Family.loss`
_TILE = 1024  # rows whose running totals stay in the fastest cache


@inline
def tweedie_of_ratio(power: float, ratio: float) -> float:
    """Tweedie's deviance of y = ratio at μ = 1, in a form that is precise at the nearer end of the powers."""
    if ratio <= 0:
        return 2 / (2 - power)
    if power < 1.5:
        return 2 / (2 - power) * (ratio * _box_cox(ratio, 1 - power) - (ratio - 1))
    return 2 / (power - 1) * (ratio - 1 - _box_cox(ratio, 2 - power))


@inline
def _box_cox(x: float, exponent: float) -> float:
    """(x^exponent − 1) / exponent. `expm1` is slow, and needed only where the subtraction would cancel."""
    log = exponent * np.log(x)
    return (np.expm1(log) if abs(log) < 0.03 else np.exp(log) - 1) * (1 / exponent)


@inline
def _poisson(y: float, mu: float) -> float:
    return 2 * (y * np.log(y / mu) - y + mu) if y > 0 else 2 * mu


@inline
def _loss(loss: LossCode, y: float, mu: float) -> float:
    """The unit deviance, or for classes the 0-1 loss. With the true mean as y it is the excess error."""
    family, power = loss
    if family == NORMAL:
        return (y - mu) * (y - mu)
    if family == POISSON:
        return _poisson(y, mu)
    if family == GAMMA:
        return 2 * (y / mu - 1 - np.log(y / mu))
    if family == TWEEDIE:
        if mu == 0:
            return np.inf if y > 0 else 0.0
        return mu ** (2 - power) * tweedie_of_ratio(power, y / mu)
    if family == BINOMIAL:
        return _poisson(y, mu) + _poisson(1 - y, 1 - mu)
    return 1.0 if y != mu else 0.0


@kernel
def _each_loss(loss: LossCode, y: np.ndarray, mu: np.ndarray) -> None:
    for model in range(len(mu)):
        for i in range(len(y)):
            mu[model, i] = _loss(loss, y[i], mu[model, i])


def each(loss: LossCode, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """The loss of each prediction; the last axis of `mu` runs along `y`."""
    losses = np.array(mu, dtype=float, order="C")
    _each_loss(loss, np.array(y, dtype=float), losses.reshape(-1, len(y)))
    return losses


@inline
def _end_of_block(blocks: np.ndarray, start: int, most: int) -> int:
    stop = start + 1
    while stop < min(len(blocks), start + most) and blocks[stop] == blocks[start]:
        stop += 1
    return stop


@kernel
def _add_by_block(
    loss: LossCode, y: np.ndarray, weight: np.ndarray, blocks: np.ndarray, mu: np.ndarray, totals: np.ndarray
) -> None:
    start = 0
    while start < len(y):
        stop = _end_of_block(blocks, start, len(y))
        for model in range(len(mu)):
            totals[model, blocks[start]] += _total_loss(
                loss, y[start:stop], weight[start:stop], mu[model, start:stop], 1
            )
        start = stop


def by_block(
    loss: LossCode, y: np.ndarray, weight: np.ndarray, blocks: np.ndarray, mu: np.ndarray, count: int
) -> np.ndarray:
    """The weighted losses of [..., row] predictions, summed into [..., block]. The blocks must ascend."""
    flat = np.ascontiguousarray(mu).reshape(-1, len(y))
    _add_by_block(loss, y, weight, blocks, flat, totals := np.zeros((len(flat), count)))
    return totals.reshape(*mu.shape[:-1], count)


@step(fastmath={"reassoc"})
def _total_loss(loss: LossCode, y: np.ndarray, weight: np.ndarray, sums: np.ndarray, count: int) -> float:
    total, share = 0.0, 1.0 / count
    if loss[0] == NORMAL:  # a loop of its own, which the compiler can vectorise
        for i in range(len(y)):
            total += weight[i] * _loss((NORMAL, 0.0), y[i], sums[i] * share)
    else:
        for i in range(len(y)):
            total += weight[i] * _loss(loss, y[i], sums[i] * share)
    return total


@kernel
def add_bag_losses(
    loss: LossCode,
    members: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    blocks: np.ndarray,
    sizes: np.ndarray,
    totals: np.ndarray,
    bag: np.ndarray,
) -> None:
    """Add the losses of the first `sizes[stage]` members to `totals`, and put the mean of all into `bag`.

    `totals[0, stage, block]` gets the loss of their mean, and `totals[1, stage, block]` their mean loss.
    """
    for i in range(len(bag)):
        bag[i] = 0.0
    start = 0
    while start < len(y):
        stop = _end_of_block(blocks, start, _TILE)
        ys, weights, sums = y[start:stop], weight[start:stop], bag[start:stop]
        stage, alone = 0, 0.0
        for member in range(len(members)):
            predicted = members[member, start:stop]
            alone += _total_loss(loss, ys, weights, predicted, 1)
            for i in range(len(sums)):
                sums[i] += predicted[i]
            if member + 1 == sizes[stage]:
                totals[0, stage, blocks[start]] += _total_loss(loss, ys, weights, sums, member + 1)
                totals[1, stage, blocks[start]] += alone / (member + 1)
                stage += 1
        start = stop
    for i in range(len(bag)):
        bag[i] /= len(members)


def warm() -> None:
    """Compile the functions of this module."""
    loss, one, index = (NORMAL, 0.0), np.ones(1), np.zeros(1, dtype=np.int64)
    each(loss, one, one)
    by_block(loss, one, one, index, one, 1)
    add_bag_losses(loss, np.ones((1, 1)), one, one, index, index + 1, np.zeros((2, 1, 1)), np.empty(1))
