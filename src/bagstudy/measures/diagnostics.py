"""An analyst's checks of held-out predictions: balance, actual against expected, lift and stability."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bagstudy.families import Family
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import Measures, Model
from bagstudy.sources.partition import BLOCKS
from bagstudy.sources.samples import Dataset, Sample

FEWEST_SHOWN = 10  # rows; the report shows no smaller cell, so that it can be passed on
BANDS = 10
MOST_LEVELS = 22
MOST_FEATURES = 24

ByModel = dict[Model, np.ndarray]


class Diagnostics(NamedTuple):
    """Aggregates of the held-out rows, for figures. Each is None where it does not apply."""

    bands: pl.DataFrame | None = None
    lift: pl.DataFrame | None = None
    shifts: pl.DataFrame | None = None
    classes: pl.DataFrame | None = None
    features: pl.DataFrame | None = None


def _weighted_mean(values: np.ndarray, weight: np.ndarray, blocks: np.ndarray | None) -> Estimate:
    assert blocks is not None
    return Estimate.ratio(
        np.bincount(blocks, values * weight, BLOCKS), np.bincount(blocks, weight, BLOCKS), "blocks"
    )


def _shift(family: Family, fitted: np.ndarray, refitted: np.ndarray) -> np.ndarray:
    return (fitted != refitted) * 1.0 if family.has_classes else np.abs(fitted - refitted)


def measures(family: Family, sample: Sample, fitted: ByModel, refitted: ByModel) -> Measures:
    result = {}
    for model, again in refitted.items():
        shift = _shift(family, fitted[model], again)
        result[model, "refit_shift"] = _weighted_mean(shift, np.ones(len(shift)), sample.blocks)
    if family.has_classes:
        return result
    actual = _weighted_mean(sample.y, sample.weight, sample.blocks)
    for model, predicted in fitted.items():
        expected = _weighted_mean(predicted, sample.weight, sample.blocks)
        result[model, "expected_minus_actual"] = expected - actual
        if not family.has_squared_loss:
            result[model, "actual_over_expected"] = actual / expected
        if model.learner is None and model.kind != "constant":
            result[model, "gini"] = gini(sample, predicted)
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


def tables(
    family: Family, dataset: Dataset, sample: Sample, shown: ByModel, refitted: ByModel
) -> Diagnostics:
    rows: dict[str, list[dict[str, Any]]] = {}
    if family.has_classes:
        rows["classes"] = list(_class_shares(dataset, sample, shown))
        sample = sample._replace(y=(sample.y == 0) * 1.0)  # by feature, the share of the most frequent class
        shown = {model: (predicted == 0) * 1.0 for model, predicted in shown.items()}
    else:
        rows["bands"] = [
            row for model, predicted in shown.items() for row in _bands(sample, model, predicted)
        ]
        rows["lift"] = [row for model, predicted in shown.items() for row in _lift(sample, model, predicted)]
        rows["shifts"] = [
            {"model": model.kind, "x": percent / 100, "estimate": shift}
            for model in shown
            if model in refitted
            for percent, shift in _percentiles(_shift(family, shown[model], refitted[model]))
        ]
    rows["features"] = [
        {"feature": name, **row}
        for j, (name, labels) in enumerate(list(dataset.levels.items())[:MOST_FEATURES])
        for row in _by_feature(sample, sample.x[:, j], labels, shown)
    ]
    return Diagnostics(
        **{
            name: pl.DataFrame(part, infer_schema_length=None).fill_nan(None)
            for name, part in rows.items()
            if part
        }
    )


def _percentiles(values: np.ndarray) -> Iterator[tuple[int, float]]:
    percents = [percent for percent in range(1, 100) if (100 - percent) * len(values) >= 100 * FEWEST_SHOWN]
    return zip(percents, np.percentile(values, percents).tolist(), strict=True)


def _cells(codes: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """The rows of each code that has enough of them."""
    for code in np.flatnonzero(np.bincount(codes) >= FEWEST_SHOWN):
        yield int(code), np.flatnonzero(codes == code)


def _banded(values: np.ndarray) -> np.ndarray:
    """Codes of up to BANDS bands of about equal size. Equal values share a band."""
    distinct = np.unique(values)
    if len(distinct) <= BANDS:
        return np.searchsorted(distinct, values)
    bands = min(BANDS, max(1, len(values) // (2 * FEWEST_SHOWN)))
    return np.searchsorted(np.unique(np.quantile(values, np.arange(1, bands) / bands)), values)


def _actual(sample: Sample, rows: np.ndarray) -> dict[str, Any]:
    assert sample.blocks is not None
    mean = _weighted_mean(sample.y[rows], sample.weight[rows], sample.blocks[rows])
    return {"rows": len(rows), "estimate": mean.value, "se": mean.se}


def _bands(sample: Sample, model: Model, predicted: np.ndarray) -> Iterator[dict[str, Any]]:
    for _, rows in _cells(_banded(predicted)):
        yield {
            "model": model.kind,
            "x": np.average(predicted[rows], weights=sample.weight[rows]),
            **_actual(sample, rows),
        }


def _lift(sample: Sample, model: Model, predicted: np.ndarray) -> Iterator[dict[str, Any]]:
    _, _, weights, responses = _lorenz(sample, predicted)
    for share in np.linspace(0, 1, 1 + min(50, max(1, len(predicted) // FEWEST_SHOWN))):
        yield {"model": model.kind, "x": share, "estimate": np.interp(share, weights, responses)}


def _by_feature(
    sample: Sample, column: np.ndarray, labels: list[str], shown: ByModel
) -> Iterator[dict[str, Any]]:
    for label, rows in _levels(column, labels) if labels else _ranges(column):
        yield {"level": label, "model": "actual", **_actual(sample, rows)}
        for model, predicted in shown.items():
            expected = np.average(predicted[rows], weights=sample.weight[rows])
            yield {"level": label, "model": model.kind, "rows": len(rows), "estimate": expected}


def _levels(column: np.ndarray, labels: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    codes = np.nan_to_num(column, nan=len(labels)).astype(np.int64)
    counts = np.bincount(codes)
    common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
    pooled = np.where(np.isin(codes, common[counts[common] >= FEWEST_SHOWN]), codes, len(labels) + 1)
    return (([*labels, "(missing)", "(other)"][code], rows) for code, rows in _cells(pooled))


def _ranges(column: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Bands of a number, each named by its mean."""
    known = ~np.isnan(column)
    codes = np.full(len(column), BANDS)
    codes[known] = _banded(column[known])
    cells = list(_cells(codes))
    means = [column[rows].mean() for _, rows in cells]
    digits = next((d for d in range(3, 15) if len({f"{mean:.{d}g}" for mean in means}) == len(means)), 15)
    for mean, (_, rows) in zip(means, cells, strict=True):
        yield "(missing)" if np.isnan(mean) else f"{float(f'{mean:.{digits}g}'):.15g}", rows


def _class_shares(dataset: Dataset, sample: Sample, shown: ByModel) -> Iterator[dict[str, Any]]:
    for code, _ in list(_cells(sample.y.astype(np.int64)))[:MOST_LEVELS]:
        for kind, classes in [("actual", sample.y), *((model.kind, p) for model, p in shown.items())]:
            share = _weighted_mean((classes == code) * 1.0, sample.weight, sample.blocks)
            yield {"level": dataset.classes[code], "model": kind, "estimate": share.value, "se": share.se}
