"""The CPU time that scikit-learn's trees would need for a study's fits alone, from a sample of them."""

import time
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from bagstudy.bagging import Job
from bagstudy.sources.samples import Sample

CRITERIA = {"normal": "squared_error", "poisson": "poisson"}
SAMPLED_SECONDS = 0.3


def seconds_per_training_set(job: Job, train: Sample) -> float:
    """The single tree and every bag. As in scikit-learn's own forests, a resample is a vector of
    weights and the input is not checked again."""
    if train.copies is not None:
        train = train.take(np.repeat(np.arange(len(train.y)), train.copies))._replace(copies=None)
    rows, rng = len(train.y), np.random.default_rng(0)
    total = _seconds(job, train, lambda: np.ones(rows))
    for way in job.resamples:
        draw = lambda way=way: np.bincount(rng.choice(rows, way.size(rows), way.replace), minlength=rows)  # noqa: E731
        total += job.trees * _seconds(job, train, draw)
    return total


def _seconds(job: Job, train: Sample, draw: Any) -> float:
    limits = {key: value for key, value in job.settings.items() if key not in ("cp", "shrink")}
    tree = DecisionTreeRegressor(criterion=CRITERIA[job.problem.family], **limits)
    x, spent, fits = train.x.astype(np.float32), 0.0, 0
    while spent < SAMPLED_SECONDS or fits < 2:
        weight = draw() * train.weight
        start = time.process_time()
        tree.fit(x, train.y, sample_weight=weight, check_input=False)
        spent, fits = spent + time.process_time() - start, fits + 1
    return spent / fits
