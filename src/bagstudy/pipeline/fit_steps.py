"""The steps that fit and judge one learner on one batch of replicates or folds."""

from collections.abc import Iterator
from pathlib import Path

from bagstudy import storage, tree
from bagstudy.evaluation.collectors import AGGREGATE, SCORE
from bagstudy.evaluation.collectors.collector import Collector
from bagstudy.evaluation.loop import Fits, evaluate
from bagstudy.evaluation.refits import bag_fits, single_fits
from bagstudy.families import deviances
from bagstudy.pipeline import layout, runner, specs
from bagstudy.pipeline.specs import FitSpec
from bagstudy.sources.samples import Split, Splitter


class _Batch:
    def __init__(self, key: str, batch: str) -> None:
        spec: FitSpec = specs.read(key)
        self.key, self.job, self.units = key, spec.job, layout.batch_range(batch)
        records = storage.read_records(layout.rows(spec.rows, spec.shared, key, self.units))
        self.splitter: Splitter = next(records)
        self.splits: Iterator[Split] = filter(self.job.takes, self.splitter.splits(self.units, records))

    def file(self, kind: str) -> Path:
        return layout.batch_file(self.key, self.units, kind)

    def collect(self, kinds: list[type[Collector]], output: str) -> None:
        collectors = [
            kind(self.job, self.splitter) for kind in kinds if isinstance(self.splitter, kind.splitter)
        ]
        fits = Fits(storage.read_records(self.file("single")), storage.read_records(self.file("members")))
        storage.save(self.file(output), evaluate(self.job, self.splits, fits, collectors))


def compile_kernels(key: str) -> None:
    tree.warm()
    deviances.warm()
    storage.write_bytes(layout.WORK / f"compiled-{key}", b"")


def fit_single(key: str, batch: str) -> None:
    work = _Batch(key, batch)
    storage.write_records(work.file("single"), single_fits(work.job, work.splits, runner.threads()))


def fit_bootstrap(key: str, batch: str) -> None:
    work = _Batch(key, batch)
    storage.write_records(work.file("members"), bag_fits(work.job, work.splits, runner.threads()))


def aggregate(key: str, batch: str) -> None:
    _Batch(key, batch).collect(AGGREGATE, "bags")


def score(key: str, batch: str) -> None:
    _Batch(key, batch).collect(SCORE, "scores")
