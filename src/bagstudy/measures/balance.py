"""An analyst's summary checks of held-out predictions: balance, and ranking power."""

import numpy as np

from bagstudy.families import Family
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CONSTANT, Measures, Model
from bagstudy.sources.partition import BLOCKS
from bagstudy.sources.samples import Sample


def weighted_mean(sample: Sample, values: np.ndarray, rows: np.ndarray | slice = slice(None)) -> Estimate:
    blocks, weight = np.asarray(sample.blocks)[rows], sample.weight[rows]
    return Estimate.ratio(
        np.bincount(blocks, values[rows] * weight, BLOCKS), np.bincount(blocks, weight, BLOCKS), "blocks"
    )


def measures(family: Family, sample: Sample, predictions: dict[Model, np.ndarray]) -> Measures:
    result: Measures = {}
    actual = weighted_mean(sample, sample.y)
    for model, predicted in predictions.items() if not family.has_classes else ():
        expected = weighted_mean(sample, predicted)
        result[model, "expected_minus_actual"] = expected - actual
        if not family.has_squared_loss:
            result[model, "actual_over_expected"] = actual / expected
        if model.kind not in ("single", "bagged") and model != CONSTANT:
            result[model, "gini"] = gini(sample, predicted)
            if family.is_probability:  # with p the share of events, Gini = (1 − p)·(2·AUC − 1)
                result[model, "auc"] = result[model, "gini"] / (-actual + 1) / 2 + 0.5
    return result


def _lorenz(sample: Sample, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each row's share of the response and its rank; then, by rank, the cumulated weight and response."""
    response = sample.weight * (sample.y - min(sample.y.min(), 0))
    response = response / response.sum() if response.any() else sample.weight / sample.weight.sum()
    rank = np.unique(predicted, return_inverse=True)[1]
    weights, responses = (
        np.append(0, np.bincount(rank, v).cumsum()) / v.sum() for v in (sample.weight, response)
    )
    return response, rank, weights, responses


def gini(sample: Sample, predicted: np.ndarray) -> Estimate:
    """Twice the area between the diagonal and the Lorenz curve of rows ordered by their prediction."""
    assert sample.blocks is not None
    response, rank, weights, responses = _lorenz(sample, predicted)
    weight = sample.weight / sample.weight.sum()
    as_response = response * (weights[rank] + weights[rank + 1] - 1)
    as_weight = weight * (1 - responses[rank] - responses[rank + 1])
    value = as_response.sum()
    influence = as_response + as_weight - value * (response + weight)
    return Estimate(float(value), {"blocks": np.bincount(sample.blocks, influence, BLOCKS)})
