"""The CPU time that scikit-learn's trees would need for a study's fits alone, from a sample of them."""

import time
from functools import partial
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from bagstudy.bagging import Resample
from bagstudy.learners.learner import Job
from bagstudy.sources.samples import Sample

CRITERIA = {"normal": "squared_error", "poisson": "poisson"}
LIMITS = ("max_depth", "max_leaf_nodes", "min_samples_split", "min_samples_leaf")
SAMPLED_SECONDS = 0.3


def seconds_per_training_set(job: Job, train: Sample) -> float:
    """The single tree and every bag. As in scikit-learn's own forests, a resample is a vector of
    weights and the input is not checked again."""
    if train.copies is not None:
        train = train.take(np.repeat(np.arange(len(train.y)), train.copies))._replace(copies=None)
    rows, rng = len(train.y), np.random.default_rng(0)
    total = _seconds(job, train, lambda: np.ones(rows))

    def draw(resample: Resample) -> np.ndarray:
        return np.bincount(rng.choice(rows, resample.size(rows), resample.replace), minlength=rows)

    for resample in job.bagging.resamples:
        total += job.bagging.trees * _seconds(job, train, partial(draw, resample))
    return total


def _seconds(job: Job, train: Sample, draw: Any) -> float:
    limits = {key: getattr(job.learner.compiled, key) for key in LIMITS}
    tree = DecisionTreeRegressor(criterion=CRITERIA[job.learner.family.name], **limits)
    x, spent, fits = train.x.astype(np.float32), 0.0, 0
    while spent < SAMPLED_SECONDS or fits < 2:
        weight = draw() * train.weight
        start = time.process_time()
        tree.fit(x, train.y, sample_weight=weight, check_input=False)
        spent, fits = spent + time.process_time() - start, fits + 1
    return spent / fits
