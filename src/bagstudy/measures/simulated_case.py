"""From what was collected on one simulated source to its case."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from bagstudy.evaluation.collectors.collector import Collected
from bagstudy.evaluation.collectors.profile_fits import ProfileFits
from bagstudy.evaluation.collectors.sample_losses import MeanLosses
from bagstudy.evaluation.collectors.truth import TruthErrors
from bagstudy.evaluation.targets import EnsembleName
from bagstudy.learners.learner import Job
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.fold_losses import model_of
from bagstudy.measures.models import MODEL_COLUMNS
from bagstudy.measures.pointwise import examples, pointwise
from bagstudy.measures.simulated import against_first, measure
from bagstudy.sources.populations.origins import Designed
from bagstudy.sources.simulation import Simulation


def simulated_case(
    source: Simulation, results: Iterator[tuple[Job, Collected]], halves: bool
) -> tuple[SimulatedCase, pl.DataFrame]:
    """The case, and its single replicates. Takes one learner at a time, so that memory stays small."""
    job, collected = next(results)
    errors, first = collected[TruthErrors], collected[ProfileFits].first_sample
    design, sample = errors.design, pl.DataFrame(schema={"x": pl.Float64, "estimate": pl.Float64})
    if (
        first
        and len(source.origin.extent.widths) == 1
        and isinstance(source.origin, Designed)
        and first.copies is None
        and not design.profile.categorical
    ):
        sample = pl.DataFrame({"x": first.x[:, 0], "estimate": first.y})
    case = SimulatedCase(
        source=source.for_learner(job.learner.compiled is not None),
        scenario=source.name,
        train_size=source.train_size,
        learners=[job.learner],
        bagging=job.bagging,
        replicates=int(errors.replicates["single"].sum()),
        measures=measure(job, collected),
        halves=[measure(job, collected, half) for half in (0, 1) if halves],
        unbagged=[],
        replicates_of={},
        has_signal=bool(np.ptp(design.points.y)),
        feature=design.profile.feature,
        held=design.profile.held,
        moving=design.profile.moving,
        pointwise=pointwise(job, collected),
        examples=examples(job, collected),
        sample=sample,
    )
    tables, first_learner = [_replicates(job, collected)], dict(case.measures)
    case.replicates_of[job.learner.name] = case.replicates
    for job, collected in results:
        (case.learners if job.bagging.resamples else case.unbagged).append(job.learner)
        case.replicates_of[job.learner.name] = len(collected[TruthErrors].each["single"])
        own = {key: estimate for key, estimate in measure(job, collected).items() if key[0].learner}
        case.measures |= own | against_first(own, first_learner, case.learner.name)
        for half, measures in enumerate(case.halves if job.bagging.resamples else ()):
            measures |= {key: found for key, found in measure(job, collected, half).items() if key[0].learner}
        tables.append(_replicates(job, collected))
    return case, case.placed(pl.concat(tables))


def _replicates(job: Job, collected: Collected) -> pl.DataFrame:
    """The single model and the whole bags of each training set."""
    names: list[EnsembleName] = ["single", *job.bagging.resamples]
    models = [model_of(job.learner, name, job.bagging.trees).columns() for name in names]
    excess, validation = (
        np.array([each[name] for name in names])
        for each in (collected[TruthErrors].each, collected[MeanLosses].each)
    )
    model, replicate = np.indices(excess.shape).reshape(2, -1)
    return pl.DataFrame(models, schema=MODEL_COLUMNS, orient="row")[model].with_columns(
        replicate=replicate + 1, excess_error=excess.ravel(), validation_error=validation.ravel()
    )
