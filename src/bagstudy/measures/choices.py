"""Choosing the model with the lowest error, and measuring how much that choosing flatters it."""

import math
from typing import NamedTuple

import numpy as np

from bagstudy import streams
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.fold_losses import FoldLosses
from bagstudy.measures.models import Model

DRAWS = 400
_ROUNDING = 1e-10  # errors closer than this share of their size are equal, and the first model wins


class Choice(NamedTuple):
    model: Model
    allowance: float  # by how much its error is too low, for having been chosen on the rows that judge it
    tied: list[Model]  # the others that the rows cannot tell from it
    tried: list[Model]
    doubt: float = 0.0  # the standard error of the allowance

    @property
    def correction(self) -> Estimate:
        return Estimate(
            self.allowance, {f"allowance of {self.model}": np.full(DRAWS, self.doubt / DRAWS**0.5)}
        )

    def is_pick(self, model: Model) -> bool:
        """Whether this is the chosen setting, which may have been given more trees since."""
        return model._replace(trees=self.model.trees) == self.model


def choose(losses: FoldLosses, models: list[Model], prefix: str) -> Choice:
    """Bags are compared as endless bags, since the noise of a few trees hides the merit of small resamples.

    `prefix` is "inner_" where other rows choose than those that judge.
    """
    measure = f"{prefix}limit_validation_error"
    if (models[0], measure) not in losses.sums:
        measure = f"{prefix}validation_error"
    sums, counts = np.array([losses.by_repeat(model, measure).sum(axis=0) for model in models]).swapaxes(0, 1)
    totals = sums.sum(axis=1)
    best = int(np.argmax(totals <= totals.min() + _ROUNDING * abs(totals.min())))
    error = losses.mean(models[best], measure)
    tied = [
        model
        for model in models
        if model != models[best] and not (losses.mean(model, measure) - error).sign()
    ]
    if prefix or len(models) == 1:
        return Choice(models[best], 0.0, tied, models)
    allowance = _allowance(sums - sums[best], counts[0])
    # A split that is only noise costs some rows' worth of loss, and may be chosen on the next table.
    one_row = error.value / losses.by_repeat(models[best], measure)[0, 1].sum()
    return Choice(models[best], allowance, tied, models, math.hypot(allowance / 2**0.5, one_row))


def _allowance(excess: np.ndarray, counts: np.ndarray) -> float:
    """The bootstrap bias correction of Tsamardinos, Greasidou and Borboudakis (2018).

    Choose again on a bootstrap sample of the blocks, and judge that pick on the blocks left out. The
    allowance is its mean error there, less the real choice's. `excess` is [model, block], above that choice.
    """
    excess, counts = excess[:, counts > 0], counts[counts > 0]
    weights = streams.generator("allowance").multinomial(
        len(counts), np.full(len(counts), 1 / len(counts)), DRAWS
    )
    picks, left_out = np.einsum("db,mb->dm", weights.astype(float), excess).argmin(axis=1), weights == 0
    return max(0.0, float(np.sum(excess[picks] * left_out) / max(1, np.sum(counts * left_out))))
