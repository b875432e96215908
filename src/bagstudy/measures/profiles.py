"""Fits and their errors point by point, along a problem's profile."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from bagstudy.job import Job, Resample, ladder
from bagstudy.measures.case import MEASURE_COLUMNS, MODEL_COLUMNS, model_columns
from bagstudy.measures.estimate import TRUTH, Model
from bagstudy.measures.jackknife import Jackknife
from bagstudy.measures.simulated import BAG, MEMBER, removable
from bagstudy.simulation.bags import EXAMPLES, Aggregated


def pointwise(job: Job, result: Aggregated) -> pl.DataFrame:
    """The mean prediction, bias, variance, error and ρ at each point of the profile."""
    jackknife = Jackknife(result.totals["replicates"], result.design.points, "replicates")
    with np.errstate(invalid="ignore", divide="ignore"):
        rows = [
            (*model_columns(model), measure, estimate.value, estimate.se, point)
            for model, measure, variants in _curves(job, result, jackknife)
            for point, estimate in enumerate(map(jackknife.estimate, variants.T))
        ]
    table = pl.DataFrame(rows, schema=MODEL_COLUMNS | MEASURE_COLUMNS | {"point": pl.Int64}, orient="row")
    return _with_x(table.fill_nan(None), result)


def _curves(job: Job, result: Aggregated, jackknife: Jackknife) -> Iterator[tuple[Model, str, np.ndarray]]:
    way, truth = job.featured, result.design.profile.sample.y
    yield TRUTH, "mean", np.tile(truth, (len(jackknife.replicates), 1))
    for model in (Model(job.learner, "single"), Model(job.learner, "bagged", way, job.trees)):
        error = jackknife.over_replicates(result.totals["profile_errors", model.resample or "single"])
        squared = jackknife.over_replicates(result.totals["profile_squared", model.resample or "single"])
        bias = jackknife.unbiased(error**2, squared[:, BAG])
        yield model, "mean", error + truth
        yield model, "squared_bias", bias
        yield model, "variance", squared[:, BAG] - bias
        yield model, "mean_squared_error", squared[:, BAG]
        if model.resample and job.trees > 1:
            within = removable(squared[:, MEMBER], squared[:, BAG], job.trees)
            yield Model(job.learner, "member", way), "rho", 1 - within / (squared[:, MEMBER] - bias)


def examples(job: Job, result: Aggregated) -> pl.DataFrame:
    """The first replicates' fits, and for the very first its members and its bags of every size."""
    fits: list[tuple[Model, int, int | None, np.ndarray]] = []
    for replicate, by_name in enumerate(result.examples, start=1):
        for name, fit in by_name.items():
            if isinstance(name, Resample):
                fits.append((Model(job.learner, "bagged", name, job.trees), replicate, None, fit))
            else:
                fits.append((Model(job.learner, name), replicate, None, fit))
    for way in job.resamples:
        members = result.first_members[way]
        fits += [
            (Model(job.learner, "member", way), 1, n, fit)
            for n, fit in enumerate(members[:EXAMPLES], start=1)
        ]
        fits += [
            (Model(job.learner, "bagged", way, b), 1, None, members[:b].mean(axis=0))
            for b in ladder(job.trees)[:-1]
        ]
    labels = [(*model_columns(model), replicate, member) for model, replicate, member, _ in fits]
    table = pl.DataFrame(
        labels, schema=MODEL_COLUMNS | {"replicate": pl.Int64, "member": pl.Int64}, orient="row"
    )
    values = np.array([fit for *_, fit in fits])
    row, point = np.indices(values.shape).reshape(2, -1)
    return _with_x(table[row].with_columns(estimate=values.ravel(), point=point), result)


def _with_x(table: pl.DataFrame, result: Aggregated) -> pl.DataFrame:
    profile = result.design.profile
    values = pl.Series([str(value) for value in profile.values] if profile.categorical else profile.values)
    return table.with_columns(x=values.gather(table["point"])).drop("point")
