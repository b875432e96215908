"""From the batches of one simulated problem to its case."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from bagstudy.job import Job
from bagstudy.measures import profiles
from bagstudy.measures.case import Case
from bagstudy.measures.simulated import measure
from bagstudy.simulation.bags import Aggregated
from bagstudy.simulation.totals import Totals

Batches = Iterable[tuple[Aggregated, Totals]]


def summarise(learners: list[tuple[Job, Batches]], replicates: int, halves: bool) -> Case:
    jobs = [job for job, _ in learners]
    case = Case(jobs, jobs[0].problem.train_size, replicates)
    for job, batches in learners:
        result = _merged(batches)
        case.measures |= measure(job, result)
        if job is case.job:
            _describe(case, result)
            if halves:
                case.halves = measure(job, result, 0), measure(job, result, 1)
    return case


def _merged(batches: Batches) -> Aggregated:
    """One batch at a time, so that memory does not grow with the replicates."""
    merged = None
    for part, scores in batches:
        if merged is None:
            merged = part
        else:
            merged.totals.merge(part.totals)
            merged.singles += part.singles
            merged.examples += part.examples
        merged.totals.merge(scores)
    assert merged is not None
    return merged


def _describe(case: Case, result: Aggregated) -> None:
    design, sample = result.design, result.first_sample
    case.tables = {
        "pointwise": profiles.pointwise(case.job, result),
        "examples": profiles.examples(case.job, result),
    }
    alone = design.points.x.shape[1] == 1
    if sample is not None and alone and sample.copies is None and not design.profile.categorical:
        case.tables["sample"] = pl.DataFrame({"x": sample.x[:, 0], "estimate": sample.y})
    case.facts = {
        "signal": bool(np.ptp(design.points.y)),
        "feature": design.profile.feature,
        "held": design.profile.held,
    }
