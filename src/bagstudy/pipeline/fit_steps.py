"""The steps that fit and judge the learners of one batch, each on its replicates or folds."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from bagstudy import compiled, storage, tree
from bagstudy.evaluation.collectors import AGGREGATE, SCORE
from bagstudy.evaluation.collectors.collector import Collected, Collector
from bagstudy.evaluation.loop import Fits, evaluate
from bagstudy.evaluation.refits import bag_fits, single_fits
from bagstudy.families import deviances
from bagstudy.learners.learner import Job
from bagstudy.pipeline import batch_files, layout, processes, runner, specs
from bagstudy.pipeline.batch_files import Batch
from bagstudy.pipeline.source_steps import samples
from bagstudy.pipeline.specs import FitSpec
from bagstudy.sources.samples import Split, Splitter


class _Piece(NamedTuple):
    job: Job
    splitter: Splitter
    splits: Iterator[Split]
    fits: Fits  # read only when they are asked for

    def collect(self, kinds: list[type[Collector]]) -> list[Collected]:
        job, splitter = self.job, self.splitter
        collectors = [kind(job, splitter) for kind in kinds if isinstance(splitter, kind.splitter)]
        return [evaluate(job, self.splits, self.fits, collectors)]


def _pieces(batch: Batch) -> Iterator[_Piece]:
    simulated = samples(batch)
    for section, (key, units) in enumerate(batch.pieces()):
        spec: FitSpec = specs.read(key)
        if spec.shared:
            records = storage.read_records(layout.TABLES / spec.rows)
        else:
            records = batch_files.read(batch.file("samples"), simulated.index((spec.rows, units)))
        splitter: Splitter = next(records)
        fits = Fits(*(batch_files.read(batch.file(kind), section) for kind in ("single", "members")))
        yield _Piece(spec.job, splitter, filter(spec.job.takes, splitter.splits(units, records)), fits)


def _write(key: str, name: str, kind: str, records: Callable[[_Piece], Iterable[object]]) -> None:
    batch = Batch.named(key, name)
    batch_files.write(batch.file(kind), map(records, _pieces(batch)))


def _warm_the_rest() -> None:
    tree.warm_the_rest()
    deviances.warm()


def load_kernels() -> bool:
    """Load the machine code that is in the cache, and say whether that is all of it."""
    return compiled.only_load(tree.warm_growing) and compiled.only_load(_warm_the_rest)


def compile_kernels(key: str) -> None:
    if not load_kernels():
        processes.side_by_side([tree.warm_growing, _warm_the_rest])
    storage.write_bytes(layout.WORK / f"compiled-{key}", b"")


def fit_single(key: str, batch: str) -> None:
    _write(key, batch, "single", lambda piece: single_fits(piece.job, piece.splits, runner.threads()))


def fit_bootstrap(key: str, batch: str) -> None:
    _write(key, batch, "members", lambda piece: bag_fits(piece.job, piece.splits, runner.threads()))


def aggregate(key: str, batch: str) -> None:
    _write(key, batch, "bags", lambda piece: piece.collect(AGGREGATE))


def score(key: str, batch: str) -> None:
    _write(key, batch, "scores", lambda piece: piece.collect(SCORE))
