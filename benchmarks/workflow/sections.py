"""Each section prints one table."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from baseline import seconds_per_training_set
from features import features, predict
from search import BELGIAN, search
from timing import DOCUMENTS, INTERFACES, Used, header, plan_of, run, scratch, shipped

from bagstudy.documents.theory import FUNCTIONALS
from bagstudy.functionals import Functional
from bagstudy.pipeline import layout
from bagstudy.starter import made_up_portfolio

FIRST_STUDY = {"first": shipped("examples/scenario")}


def default_run() -> Iterator[str]:
    studies = {name: shipped(f"studies/{name}") for name in DOCUMENTS}
    with scratch() as folder:
        run(folder, FIRST_STUDY)  # so that compiling, which has a row of its own below, is done
    with scratch() as folder:
        two, plan = run(folder, studies), plan_of(folder, list(studies))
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
    yield header("rule", "jobs", "CPU, s", "of that, starting", "moving files", "most memory, MB")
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
    yield header("seconds on two cores", *(f"`{interface}`" for interface in INTERFACES))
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
    yield header("rows × replicates", "CPU, s", "over the first row's", "most memory, MB", "most disk, MB")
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


def tables() -> Iterator[str]:
    """Default studies of two public tables, with their rivals."""
    if "BAGSTUDY_DATA" not in os.environ:
        yield "Skipped: BAGSTUDY_DATA does not name the folder of the public tables."
        return
    yield header("table", "CPU, s", "most memory, MB")
    for data in (BELGIAN, shipped("examples/french")["data"]):
        path = Path(os.environ["BAGSTUDY_DATA"], data["path"]).resolve()
        with scratch() as folder:
            used = run(folder, {"study": {"data": data | {"path": str(path)}}})
        yield f"| `{path.name}` | {used.cpu:.0f} | {used.jobs['megabytes'].max():,.0f} |"


SECTIONS = {
    section.__name__: section for section in (default_run, waits, scaling, features, predict, search, tables)
}
