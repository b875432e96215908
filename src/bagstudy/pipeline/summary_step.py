"""The step that turns what a study's jobs collected into its cases and result tables."""

from functools import reduce

import polars as pl

from bagstudy import result_tables, storage
from bagstudy.evaluation.collectors.collector import Collected
from bagstudy.learners.learner import Job
from bagstudy.measures.answer_file import answer_file
from bagstudy.measures.case import Case
from bagstudy.measures.simulated_case import simulated_case
from bagstudy.measures.table_case import table_case
from bagstudy.pipeline import batch_files, layout, ownership, runner, specs
from bagstudy.pipeline.batch_files import Piece, Place
from bagstudy.pipeline.specs import SummarySpec
from bagstudy.sources.simulation import Simulation
from bagstudy.sources.table_source import TableSource


def summarise(key: str) -> None:
    spec: SummarySpec = specs.read(key)
    for path in (
        layout.predictions(spec.study),
        layout.replicates(spec.study),
        layout.answer(spec.study),
        layout.workbook(spec.study),
        layout.model(spec.study),
    ):
        ownership.withdraw(path)  # the study may have been one of a table, or of other learners, before
    cases: list[Case] = []
    replicates = []
    places = batch_files.finished(spec.prefix)
    for source, jobs in spec.sources:
        results = (_collected(*job, places) for job in jobs.items())
        match source:
            case Simulation():
                simulated, each = simulated_case(source, results, spec.halves)
                cases.append(simulated)
                replicates.append(each)
            case TableSource():
                partition = storage.load(layout.TABLES / specs.read(next(iter(jobs))).rows)
                case, predictions = table_case(source, partition, list(results), runner.threads())
                ownership.publish(layout.answer(spec.study), answer_file(case))
                ownership.publish(layout.predictions(spec.study), result_tables.parquet(predictions))
                cases.append(case)
    if replicates:
        ownership.publish(layout.replicates(spec.study), result_tables.parquet(pl.concat(replicates)))
    storage.save(layout.summary(spec.study), cases)
    ownership.publish(
        layout.estimates(spec.study), result_tables.csv(pl.concat(c.estimates() for c in cases))
    )


def _collected(key: str, units: int, places: dict[Piece, Place]) -> tuple[Job, Collected]:
    """From any finished pieces that cover the units, since no result depends on the cuts."""
    covers: dict[int, list[Place]] = {0: []}
    for piece in sorted((piece for piece in places if piece.job == key), key=lambda piece: piece.units.start):
        if piece.units.start in covers:
            covers.setdefault(piece.units.stop, [*covers[piece.units.start], places[piece]])
    parts = (
        next(batch_files.read(batch.file(kind), section))
        for batch, section in covers[units]
        for kind in batch_files.RESULTS
    )
    return specs.read(key).job, reduce(Collected.merge, parts)
