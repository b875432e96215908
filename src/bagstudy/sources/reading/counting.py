"""Whether a response is a number of claims. A family for counts gives other rates in each currency unit."""

import numpy as np

from bagstudy.errors import StudyError
from bagstudy.sources.samples import Sample


def check_counts(name: str, counts: np.ndarray, sample: Sample, trained: np.ndarray) -> None:
    """`counts` is the response before clipping. Only the `trained` rows say how it is distributed."""
    fractions = counts[np.abs(counts - counts.round()) > 1e-6]
    y = counts[trained]
    zeros, few, positive = np.sum(y == 0), np.sum((y > 0) & (y <= 2)), np.sum(y > 0)
    if len(fractions):
        sign = f"it holds {fractions[0]:.10g}"
    elif zeros >= max(5, 3 * few, len(y) / 50) and positive >= max(5, 5 * few):
        sign = "it is often 0, but seldom 1 or 2"
    elif np.median(y) >= 500 and _scatter(sample.take(trained & (sample.y > 0))) > 0.6:
        sign = "it varies far more between like rows than counts of its size do"
    else:
        return
    raise StudyError(
        f"data.family: this family is for counts, and {name!r} looks like an amount or a rate: {sign}. "
        "For claim amounts with zeros, write family: tweedie and a power such as 1.5. For the cost of the "
        "claims alone, write family: gamma, with the number of claims as exposure."
    )


def _scatter(sample: Sample) -> float:
    """The standard deviation of the log rate, once each feature's tenths have explained what they can."""
    residual = np.log(sample.y)
    for column in np.nan_to_num(sample.x).T:
        distinct = np.unique(column)
        edges = distinct if len(distinct) <= 50 else np.quantile(column, np.linspace(0.1, 1, 10))
        bins = np.searchsorted(edges, column)
        residual -= (np.bincount(bins, residual) / np.bincount(bins).clip(1))[bins]
    return float(residual.std())
