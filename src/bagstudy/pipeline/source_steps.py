"""The steps that make a source's file of rows."""

from bagstudy import storage
from bagstudy.pipeline import layout, specs


def simulate(key: str, batch: str) -> None:
    units = layout.batch_range(batch)
    storage.write_records(
        layout.batch_file(key, units, "samples"), specs.read(specs.read(key).rows).records(units)
    )


def read_table(key: str) -> None:
    storage.write_records(layout.TABLES / key, specs.read(key).records(range(0)))
