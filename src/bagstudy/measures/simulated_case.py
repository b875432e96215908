"""From what was collected on one simulated source to its case."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from bagstudy.evaluation.collectors.collector import Collected
from bagstudy.evaluation.collectors.profile_fits import ProfileFits
from bagstudy.evaluation.collectors.truth import TruthErrors
from bagstudy.learners.learner import Job
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.pointwise import examples, pointwise
from bagstudy.measures.simulated import measure
from bagstudy.sources.simulation import Simulation


def simulated_case(
    source: Simulation, results: Iterator[tuple[Job, Collected]], halves: bool
) -> SimulatedCase:
    """Takes one learner at a time, so that memory does not grow with the learners."""
    job, collected = next(results)
    errors, first = collected[TruthErrors], collected[ProfileFits].first_sample
    design, sample = errors.design, pl.DataFrame(schema={"x": pl.Float64, "estimate": pl.Float64})
    if first and first.x.shape[1] == 1 and first.copies is None and not design.profile.categorical:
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
        has_signal=bool(np.ptp(design.points.y)),
        feature=design.profile.feature,
        held=design.profile.held,
        pointwise=pointwise(job, collected),
        examples=examples(job, collected),
        sample=sample,
    )
    for job, collected in results:
        case.learners.append(job.learner)
        case.measures |= measure(job, collected)
    return case
