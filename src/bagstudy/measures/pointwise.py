"""Fits and their errors point by point, along a population's profile."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from bagstudy.bagging import Resample, bag_sizes
from bagstudy.evaluation.collectors.collector import Collected
from bagstudy.evaluation.collectors.profile_fits import EXAMPLES, ProfileFits
from bagstudy.evaluation.collectors.truth import TruthErrors
from bagstudy.evaluation.targets import BAG, MEMBER
from bagstudy.learners.learner import Job
from bagstudy.measures.jackknife import Jackknife
from bagstudy.measures.models import MEASURE_COLUMNS, MODEL_COLUMNS, TRUTH, Model
from bagstudy.measures.simulated import within_sample

MOST_MEMBERS = 50  # of the first bag, that figures can show


def pointwise(job: Job, collected: Collected) -> pl.DataFrame:
    """The mean prediction, bias, variance, error and ρ at each point of the profile."""
    jackknife = Jackknife(
        collected[TruthErrors].replicates["single"], collected[TruthErrors].design.points, "replicates"
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        rows = [
            (*model.columns(), measure, estimate.value, estimate.se, point)
            for model, measure, variants in _curves(job, collected, jackknife)
            for point, estimate in enumerate(map(jackknife.estimate, variants.T))
        ]
    table = pl.DataFrame(rows, schema=MODEL_COLUMNS | MEASURE_COLUMNS | {"point": pl.Int64}, orient="row")
    return _with_x(table.fill_nan(None), collected)


def _curves(job: Job, collected: Collected, jackknife: Jackknife) -> Iterator[tuple[Model, str, np.ndarray]]:
    resample, truth = job.bagging.featured, collected[TruthErrors].design.profile.sample.y
    yield TRUTH, "mean", np.tile(truth, (len(jackknife.replicates), 1))
    for model in (
        Model(job.learner.name, "single"),
        Model(job.learner.name, "bagged", resample, job.bagging.trees),
    ):
        error = jackknife.over_replicates(collected[ProfileFits].errors[model.resample or "single"])
        squared = jackknife.over_replicates(collected[ProfileFits].squared[model.resample or "single"])
        bias = jackknife.unbiased(error**2, squared[:, BAG])
        yield model, "mean", error + truth
        yield model, "squared_bias", bias
        yield model, "variance", squared[:, BAG] - bias
        yield model, "mean_squared_error", squared[:, BAG]
        if model.resample and job.bagging.trees > 1:
            within = within_sample(squared[:, MEMBER], squared[:, BAG], job.bagging.trees)
            yield Model(job.learner.name, "member", resample), "rho", 1 - within / (squared[:, MEMBER] - bias)


def examples(job: Job, collected: Collected) -> pl.DataFrame:
    """The first replicates' fits, and for the very first its members and its bags of every size."""
    fits: list[tuple[Model, int, int | None, np.ndarray]] = []
    for (replicate, name), fit in collected[ProfileFits].examples.items():
        if isinstance(name, Resample):
            fits.append(
                (Model(job.learner.name, "bagged", name, job.bagging.trees), replicate + 1, None, fit)
            )
        else:
            fits.append((Model(job.learner.name, name), replicate + 1, None, fit))
    for resample in job.bagging.resamples:
        members = collected[ProfileFits].first_members[resample]
        fits += [
            (Model(job.learner.name, "member", resample), 1, n, fit)
            for n, fit in enumerate(
                members[: MOST_MEMBERS if resample == job.bagging.featured else EXAMPLES], 1
            )
        ]
        fits += [
            (Model(job.learner.name, "bagged", resample, b), 1, None, members[:b].mean(axis=0))
            for b in bag_sizes(job.bagging.trees)[:-1]
        ]
    labels = [(*model.columns(), replicate, member) for model, replicate, member, _ in fits]
    table = pl.DataFrame(
        labels, schema=MODEL_COLUMNS | {"replicate": pl.Int64, "member": pl.Int64}, orient="row"
    )
    values = np.array([fit for *_, fit in fits])
    row, point = np.indices(values.shape).reshape(2, -1)
    return _with_x(table[row].with_columns(estimate=values.ravel(), point=point), collected)


def _with_x(table: pl.DataFrame, collected: Collected) -> pl.DataFrame:
    profile = collected[TruthErrors].design.profile
    values = pl.Series([str(value) for value in profile.values] if profile.categorical else profile.values)
    return table.with_columns(x=values.gather(table["point"])).drop("point")
