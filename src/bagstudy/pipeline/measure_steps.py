"""The steps that turn sums into result tables."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from bagstudy import storage, tables
from bagstudy.measures import bootstrap, folded, simulated_case
from bagstudy.measures import theory as functionals
from bagstudy.pipeline import layout, specs
from bagstudy.pipeline.specs import SummarySpec


def summarise(key: str, summary: Path, estimates: Path) -> None:
    spec: SummarySpec = specs.read(key)

    def records(job: str, kind: str) -> Iterator[Any]:
        return chain.from_iterable(
            storage.read_records(layout.batch_file(job, units, kind)) for units in spec.batches[job]
        )

    predictions = estimates.with_name("predictions.parquet")
    if spec.table:
        learners = [
            folded.Folds(job, records(k, "bags"), records(k, "scores")) for k, job in spec.problems[0].items()
        ]
        case, held_out = folded.summarise(storage.load(layout.TABLES / spec.table), learners)
        tables.write_parquet(predictions, held_out)
        cases = [case]
    else:
        predictions.unlink(missing_ok=True)  # the study may have been one of data before
        cases = [
            simulated_case.summarise(
                [
                    (job, zip(records(k, "bags"), records(k, "scores"), strict=True))
                    for k, job in jobs.items()
                ],
                spec.replicates,
                spec.halves,
            )
            for jobs in spec.problems
        ]
    storage.save(summary, cases)
    tables.write_csv(estimates, pl.concat(case.estimates() for case in cases))


def theory(key: str, summary: Path, functionals_table: Path, bootstrap_table: Path) -> None:
    seed = specs.read(key)
    effects, resampled = functionals.measure(seed), bootstrap.measure(seed)
    storage.save(summary, (effects, resampled))
    tables.write_csv(functionals_table, effects.table())
    tables.write_csv(bootstrap_table, resampled.table())
