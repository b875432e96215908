"""The steps that fit and judge one learner on one batch of replicates or folds."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from bagstudy import storage, tree
from bagstudy.data import bags as data_bags
from bagstudy.data import splits as data_splits
from bagstudy.fitting import learners, loss
from bagstudy.job import Job
from bagstudy.pipeline import layout, runner, specs
from bagstudy.simulation import bags as simulated_bags
from bagstudy.simulation.design import Design
from bagstudy.sources.samples import Split


def compile_kernels(output: Path) -> None:
    tree.warm()
    loss.warm()
    storage.write_bytes(output, b"")


def _open(key: str, batch: str, source: Path) -> tuple[Job, Design | None, Iterator[tuple[Any, Split]]]:
    """The job, a simulation's design, and each training set with its replicate or part."""
    job, units, records = specs.read(key), layout.batch_units(batch), storage.read_records(source)
    if not job.problem.simulated:
        return job, None, data_splits.splits(job, next(records), units)
    design = next(records)
    return job, design, zip(units, map(design.completed, records), strict=True)


def fit_single(key: str, batch: str, output: Path, source: Path) -> None:
    job, design, splits = _open(key, batch, source)
    infinite = [design.completed(design.infinite)] if design and design.infinite else []
    storage.write_records(output, learners.fit_single(job, chain(infinite, (split for _, split in splits))))


def fit_bootstrap(key: str, batch: str, output: Path, source: Path) -> None:
    job, _, splits = _open(key, batch, source)
    storage.write_records(
        output, learners.fit_bootstrap(job, (split for _, split in splits), runner.threads())
    )


def _judge(step: str, key: str, batch: str, output: Path, source: Path, single: Path, *members: Path) -> None:
    job, design, splits = _open(key, batch, source)
    fitted = storage.read_records(single), chain.from_iterable(map(storage.read_records, members))
    if design:
        storage.save(output, getattr(simulated_bags, step)(job, design, splits, *fitted))
    else:
        storage.write_records(output, getattr(data_bags, step)(job, splits, *fitted))


def aggregate(key: str, batch: str, *files: Path) -> None:
    _judge("aggregate", key, batch, *files)


def score(key: str, batch: str, *files: Path) -> None:
    _judge("score", key, batch, *files)
