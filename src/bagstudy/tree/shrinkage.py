"""What a leaf predicts: its mean, after adding the sums of a prior to its own.

The prior is a = 1 / shrink² claims at the resample's overall mean r.

    Poisson   total a, weight a / r
    Tweedie   total a·c, weight a·c / r, where c is the mean total of the resample's rows that have one
    binomial  weight a / min(r, 1 - r), so that it holds a trials of the rarer outcome; total r times that

Normal and gamma leaves have no prior.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.families.family import BINOMIAL, POISSON, TWEEDIE
from bagstudy.tree.table import Table
from bagstudy.tree.workspace import Parameters

MARGIN = 1e-12  # no probability is nearer than this to 0 or 1


class Prior(NamedTuple):
    weight: float
    total: float


@inline
def prior_of(table: Table, params: Parameters, root: np.void, row_counts: NDArray) -> Prior:
    """A resample of one class takes r as if it had one more trial, which was half of each class."""
    family, overall = params.loss.family, root["total"] / root["weight"]
    if family == BINOMIAL:
        if not 0 < overall < 1:
            overall = (root["total"] + 0.5) / (root["weight"] + 1)
        weight = params.prior / max(min(overall, 1 - overall), MARGIN)
        return Prior(weight, weight * overall)
    if family == POISSON and overall > 0:
        return Prior(params.prior / overall, params.prior)
    if family == TWEEDIE and overall > 0:
        claims = 0
        for row in range(len(table.y)):
            claims += row_counts[row] * (table.y[row] > 0)
        total = params.prior * root["total"] / claims
        return Prior(total / overall, total)
    return Prior(0.0, 0.0)


@inline
def prediction(params: Parameters, node: np.void, prior: Prior) -> float:
    value = (node["total"] + prior.total) / (node["weight"] + prior.weight)
    return min(max(value, MARGIN), 1 - MARGIN) if params.loss.family == BINOMIAL else value
