"""The steps that make rows: by simulating them, or by reading a file."""

from pathlib import Path

from bagstudy import storage
from bagstudy.errors import StudyError
from bagstudy.pipeline import keys, layout, specs
from bagstudy.simulation import replicates


def simulate(job: str, batch: str, output: Path) -> None:
    storage.write_records(output, replicates.simulate(specs.read(job), layout.batch_units(batch)))


def read_table(key: str, output: Path) -> None:
    from bagstudy.data import splits as table  # simulations need not import DuckDB

    spec = specs.read(key)
    if keys.content(spec.path) != spec.content:
        raise StudyError(f"{spec.path} has changed since the run began. Start the run again.")
    storage.save(output, table.read_table(spec.problem, spec.path))
