"""A table's default study without rivals, beside the same search in LightGBM's `rf` mode."""

import os
import time
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from features import NO_RIVALS
from timing import header, plan_of, run, scratch, shipped

from bagstudy import storage
from bagstudy.evaluation.collectors.sample_losses import ValidationLosses
from bagstudy.evaluation.refits import fit_and_evaluate
from bagstudy.learners.learner import Job
from bagstudy.pipeline import layout
from bagstudy.sources.samples import Split
from bagstudy.starter import made_up_portfolio

BELGIAN = {
    "path": "beMTPL97.csv.gz",
    "family": "poisson",
    "response": "nclaims",
    "exposure": "expo",
    "features": ["coverage", "ageph", "sex", "bm", "power", "agec", "fuel", "use", "fleet", "long", "lat"],
}


def _ours(job: Job, partition: Any, split: Split) -> tuple[float, Any]:
    start = time.process_time()
    collected = fit_and_evaluate(job, iter([split]), [ValidationLosses(job, partition)])
    return time.process_time() - start, collected[ValidationLosses].sums


def _lightgbm(job: Job, split: Split, sums: Any) -> float:
    """It cannot cut a tree back, so it grows each size afresh, to the number of leaves that ours has."""
    import lightgbm

    train, start = split.train, time.process_time()
    quiet = {"num_threads": 1, "verbose": -1, "force_row_wise": True, "feature_pre_filter": False}
    categories = np.flatnonzero(split.levels).tolist()
    table = lightgbm.Dataset(
        train.x, train.y, weight=train.weight, categorical_feature=categories, params=quiet
    )
    for resample in job.bagging.resamples or [None]:
        bag = resample and {"boosting": "rf", "bagging_fraction": resample.fraction, "bagging_freq": 1}
        for leaves in sums[split.id, resample or "single"].leaves:
            size = {
                "num_leaves": max(2, round(leaves)),
                "min_data_in_leaf": job.learner.compiled.min_samples_leaf,
            }
            trees = job.bagging.trees if bag else 1
            booster = lightgbm.train(quiet | size | (bag or {}), table, trees, keep_training_booster=True)
            booster.predict(split.targets["validation"].x, num_threads=1)
    return time.process_time() - start


def _compare(folder: Path, study: dict[str, Any]) -> str:
    used, plan = run(folder, {"study": study | NO_RIVALS}), plan_of(folder, ["study"])
    (planned,) = plan.studies.values()
    with chdir(folder):
        partition = storage.load(layout.TABLES / next(iter(planned.rows)))
        split = partition.split(partition.reported[0])
    jobs = [spec.job for spec in planned.fits.values()]
    theirs = len(partition.folds) * sum(
        _lightgbm(job, split, _ours(job, partition, split)[1]) for job in jobs
    )
    largest = jobs[0]._replace(learner=replace(jobs[0].learner, grid=jobs[0].learner.grid[-1:]))
    every, alone = (min(_ours(job, partition, split)[0] for _ in range(3)) for job in (jobs[0], largest))
    return f"{used.cpu:.0f} | {theirs / used.cpu:.1f} × | {every / alone:.2f} ×"


def search() -> Iterator[str]:
    yield header("table", "CPU, s", "LightGBM's search over that", "all sizes over the largest")
    with scratch() as folder:
        (folder / "portfolio.csv").write_bytes(made_up_portfolio())
        yield f"| the `init --data` portfolio | {_compare(folder, shipped('examples/portfolio'))} |"
    if "BAGSTUDY_DATA" in os.environ:
        path = Path(os.environ["BAGSTUDY_DATA"], BELGIAN["path"]).resolve()
        with scratch() as folder:
            yield f"| `beMTPL97` | {_compare(folder, {'data': BELGIAN | {'path': str(path)}})} |"
