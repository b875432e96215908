"""Each section prints one table."""

import os
import time
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from baseline import seconds_per_training_set
from timing import DOCUMENTS, INTERFACES, Used, run, scratch, shipped

from bagstudy import storage
from bagstudy.documents.theory import FUNCTIONALS
from bagstudy.functionals import Functional
from bagstudy.pipeline import layout
from bagstudy.pipeline.plan import Plan
from bagstudy.starter import made_up_portfolio

FIRST_STUDY = {"first": shipped("examples/scenario")}


def _plan(folder: Path, names: list[str]) -> Plan:
    with chdir(folder):
        return Plan({"studies": [f"{name}.yaml" for name in names], "seed": 2020}, lambda: 2)


def _header(*columns: str) -> str:
    return f"| {' | '.join(columns)} |\n| --- |{' ---: |' * (len(columns) - 1)}"


def default_run() -> Iterator[str]:
    studies = {name: shipped(f"studies/{name}") for name in DOCUMENTS}
    with scratch() as folder:
        run(folder, FIRST_STUDY)  # so that compiling, which has a row of its own below, is done
    with scratch() as folder:
        two, plan = run(folder, studies), _plan(folder, list(studies))
    with scratch() as folder:
        one = run(folder, studies, "--cores", "1")
    theirs = 0.0
    for key, study in plan.owner.items():
        if (job := plan.cost(key).job).learner.compiled:
            source = study.rows[study.fits[key].rows]
            train, _ = source.population().draw(source.train_size, np.random.default_rng(0))
            theirs += plan.units(key) * seconds_per_training_set(job, train)
    yield from _by_rule(two)
    yield f"\nscikit-learn's fits alone: {theirs:,.0f} s of CPU, {theirs / two.cpu:.0f} × the whole run."
    yield (
        f"By the clock: {two.seconds:.0f} s on two cores, {one.seconds / two.seconds:.2f} × as fast as on "
        "one."
    )
    yield f"Most disk in use: {two.disk:,.0f} MB."


def _by_rule(used: Used) -> Iterator[str]:
    rules = used.jobs.group_by("rule").agg(pl.len(), pl.sum("cpu", "starting", "files"), pl.max("megabytes"))
    own = used.cpu - rules["cpu"].sum()
    yield _header("rule", "jobs", "CPU, s", "of that, starting", "moving files", "most memory, MB")
    for rule, jobs, cpu, starting, files, megabytes in rules.sort("cpu", descending=True).rows():
        yield f"| {rule} | {jobs} | {cpu:.1f} | {starting:.1f} | {files:.1f} | {megabytes:.0f} |"
    yield f"| Snakemake itself | | {own:.1f} | {own:.1f} | | |"
    overhead = own + rules["starting"].sum() + rules["files"].sum()
    yield (
        f"\nIn all {used.cpu:.0f} s of CPU; starting jobs and moving intermediates take "
        f"{overhead / used.cpu:.1%}."
    )


def _hundredfold(keys: Any, are_replicates: bool = False) -> Any:
    """With a hundred times the replicates, wherever they are given."""
    if isinstance(keys, dict):
        return {
            key: _hundredfold(value, are_replicates or key == "replicates") for key, value in keys.items()
        }
    return 100 * keys if are_replicates else keys


def _waits(interface: str) -> dict[str, float]:
    waits = {}
    with scratch() as folder:
        cold = run(folder, FIRST_STUDY, interface=interface, NUMBA_CACHE_DIR=str(folder / "cache"))
        waits["the first run after installing: the `init` study, with compiling"] = cold.seconds
    with scratch() as folder:
        waits["the `init` study"] = run(folder, FIRST_STUDY, interface=interface).seconds
        waits["a run with nothing to do"] = run(folder, FIRST_STUDY, interface=interface).seconds
        (folder / layout.REPORT).unlink()
        waits["a rebuilt report"] = run(folder, FIRST_STUDY, interface=interface).seconds
    documents = {name: shipped(f"studies/{name}") for name in DOCUMENTS}
    hundredfold = {name: _hundredfold(study) for name, study in documents.items()}
    knn = {"knn": {"estimator": "sklearn.neighbors.KNeighborsRegressor"}}
    for label, studies, options in (
        ("a dry run of a hundred times the default", hundredfold, ["--dry-run"]),
        ("the `init --data` study, 40,000 rows", {"table": shipped("examples/portfolio")}, []),
        (
            "3,100 fits of scikit-learn's nearest neighbours",
            {"knn": shipped("examples/scenario", learners=knn, bagging={"trees": 30})},
            [],
        ),
    ):
        with scratch() as folder:
            (folder / "portfolio.csv").write_bytes(made_up_portfolio())
            waits[label] = run(folder, studies, *options, interface=interface).seconds
    return waits


def waits() -> Iterator[str]:
    measured = [_waits(interface) for interface in INTERFACES]
    yield _header("seconds on two cores", *(f"`{interface}`" for interface in INTERFACES))
    for label in measured[0]:
        yield f"| {label} | {' | '.join(f'{waits[label]:.1f}' for waits in measured)} |"
    sample = np.random.default_rng(0).exponential(size=1000)
    for order, functional in ((2, FUNCTIONALS["variance"]), (3, Functional(psi3=lambda x, y, z: x * y * z))):
        start = time.perf_counter()
        functional.bagged(sample, 500)
        yield f"A bagged functional of order {order} at n = 1,000: {time.perf_counter() - start:.3f} s."


def scaling() -> Iterator[str]:
    study = shipped("studies/friedman_hall", bagging={"trees": 50, "matched_g": [1]})
    study["scenarios"] = {"linear": study["scenarios"]["linear"]}
    yield _header("rows × replicates", "CPU, s", "over the first row's", "most memory, MB", "most disk, MB")
    first = None
    for rows, replicates in ((5000, 200), (5000, 2000), (50_000, 200)):
        with scratch() as folder:
            used = run(
                folder,
                {"s": study | {"train_sizes": [rows], "replicates": replicates}},
                "--until",
                "summarise",
            )
        first = first or used.cpu
        yield (
            f"| {rows:,} × {replicates:,} | {used.cpu:.0f} | {used.cpu / first:.1f} | "
            f"{used.jobs['megabytes'].max():.0f} | {used.disk:.0f} |"
        )


def french() -> Iterator[str]:
    if "BAGSTUDY_DATA" not in os.environ:
        yield "Skipped: BAGSTUDY_DATA does not name the folder that holds freMTPL2freq.csv.gz."
        return
    study = shipped("examples/french")
    study["data"]["path"] = str(Path(os.environ["BAGSTUDY_DATA"], study["data"]["path"]).resolve())
    with scratch() as folder:
        used, plan = run(folder, {"french": study}), _plan(folder, ["french"])
        (planned,) = plan.studies.values()
        with chdir(folder):
            partition = storage.load(layout.TABLES / next(iter(planned.rows)))
            train = partition.split(partition.reported[0]).train
    jobs = [spec.job for spec in planned.fits.values() if spec.job.learner.compiled]
    folds = sum(split.purpose == "main" for split in partition.folds)
    theirs = folds * sum(seconds_per_training_set(job, train) for job in jobs)
    yield (
        f"The whole run: {used.cpu:.0f} s of CPU and {used.seconds:.0f} s by the clock; no job above "
        f"{used.jobs['megabytes'].max():,.0f} MB."
    )
    yield (
        f"scikit-learn's fits alone, without the inner splits: {theirs:.0f} s of CPU, "
        f"{theirs / used.cpu:.1f} × as much."
    )


SECTIONS = {"default": default_run, "waits": waits, "scaling": scaling, "french": french}
