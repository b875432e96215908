"""The steps that make a source's file of rows."""

from bagstudy import storage
from bagstudy.pipeline import batch_files, layout, specs
from bagstudy.pipeline.batch_files import Batch


def simulate(key: str, name: str) -> None:
    batch = Batch.named(key, name)
    batch_files.write(
        batch.file("samples"), (specs.read(rows).records(units) for rows, units in samples(batch))
    )


def samples(batch: Batch) -> list[tuple[str, range]]:
    """The sections of a batch's simulated rows, by source and replicates. Its learners share them."""
    return list(dict.fromkeys((specs.read(job).rows, units) for job, units in batch.pieces()))


def read_table(key: str) -> None:
    storage.write_records(layout.TABLES / key, specs.read(key).records(range(0)))
