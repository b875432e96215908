"""One study file as keyed jobs, checked as far as can be done before any of them starts."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bagstudy import storage
from bagstudy.documents.parts import PARTS
from bagstudy.errors import StudyError, suggest
from bagstudy.learners import roster
from bagstudy.learners.learner import Job
from bagstudy.pipeline import keys, layout
from bagstudy.pipeline.cost import Cost
from bagstudy.pipeline.specs import FitSpec, SummarySpec
from bagstudy.sources.populations.origins import Designed, Tabulated
from bagstudy.sources.populations.tabulated import read_population
from bagstudy.sources.simulation import Simulation
from bagstudy.sources.source import Source
from bagstudy.sources.table_source import TableSource, read_table
from bagstudy.study import limits
from bagstudy.study.load import blaming, load_study
from bagstudy.study.schema import DataStudy, SimulatedStudy, TableSpec

FIT_RULES = ["fit_single", "fit_bootstrap", "aggregate", "score"]


class StudyPlan:
    def __init__(self, path: Path, seed: int, root: Path) -> None:
        self.path, self.name, self.study, self.root = path, path.stem, load_study(path), root
        self.prefix = keys.key(self.name)[:8]  # of every key of this study
        self.seed = seed if self.study.seed is None else self.study.seed
        self.part = self.study.reproduces
        self.rows: dict[str, Source] = {}  # by key, as are the next two
        self.fits: dict[str, FitSpec] = {}
        self.costs: dict[str, Cost] = {}
        self.inputs = [path]  # the user's files that it reads
        self.tables: dict[
            Path, tuple[object, ...]
        ] = {}  # by where each is stored: its records, if newly read
        with blaming(path):
            match self.study:
                case SimulatedStudy():
                    sources: list[Source] = list(
                        Simulation.of_study(self.study, self._origin(self.study), self.seed)
                    )
                case DataStudy():
                    sources = [self._table(self.study)]
            self.source = sources[0]
            if self.part and (self.part not in PARTS or not self.source.has_truth):
                raise StudyError(
                    f"reproduces: only a simulation of the documents can. {suggest(self.part, PARTS)}"
                )
            jobs = [(source, self._jobs(source)) for source in sources]
        self.units = {job: units for _, each in jobs for job, units in each.items()}  # replicates or folds
        self.summary = SummarySpec(self.name, self.prefix, jobs, bool(self.part and PARTS[self.part].halves))

    @property
    def outputs(self) -> list[Path]:
        of_table = [layout.predictions(self.name), layout.answer(self.name), layout.workbook(self.name)]
        of_table += [layout.model(self.name)] * any(spec.job.learner.compiled for spec in self.fits.values())
        return [
            layout.estimates(self.name),
            *([layout.replicates(self.name)] if self.source.has_truth else of_table),
        ]

    def _table(self, study: DataStudy) -> TableSource:
        asked = study.data, study.validation, study.rate_columns
        stored, sizes = self._read(
            "data", study.data, lambda path: read_table(*asked, path), read_table, asked
        )
        return TableSource(self.seed, study.data.response_family, study.data, study.validation, stored, sizes)

    def _origin(self, study: SimulatedStudy) -> Designed | Tabulated:
        if not study.population:
            return Designed(study.features or {})
        asked = study.population, study.scenarios

        def read(path: Path) -> tuple[object, ...]:
            return Tabulated.records(read_population(*asked, path))

        return Tabulated(*self._read("population", study.population, read, read_population, asked))

    def _read(
        self, section: str, table: TableSpec, read: Callable[[Path], tuple], code: Callable, asked: object
    ) -> tuple[Path, Any]:
        """Where the file's records are stored, and the first of them.

        The file is read here, so that its mistakes stop the run at once. No job reads it again.
        """
        path, key = self.path.parent / os.path.expanduser(table.path), f"{section}.path"
        if not path.is_file():
            raise StudyError(f"{key}: there is no file {path}. The path is relative to the study file.")
        if path.stat().st_size > limits.DATA_BYTES:
            raise StudyError(f"{key}: {path.name} is past the limit of {limits.DATA_BYTES:,} bytes.")
        content = keys.content(path)
        name = keys.key(asked, content, keys.of_code(frozenset([code.__module__, Tabulated.__module__])))
        stored = layout.TABLES / f"{self.prefix}-{name}"
        self.inputs.append(path)
        if (self.root / stored).exists():
            self.tables[stored] = ()
            return stored, storage.load(self.root / stored)
        self.tables[stored] = read(path)
        if keys.content(path) != content:
            raise StudyError(f"{key}: {path.name} changed while it was read. Start the run again.")
        return stored, self.tables[stored][0]

    def _jobs(self, source: Source) -> dict[str, int]:
        jobs = roster.jobs(self.study, source, self.path.parent.resolve())
        if len(self.fits) + len(jobs) > limits.COMBINATIONS + limits.RIVALS:
            raise StudyError(
                f"with its sweeps, the study is past the limit of {limits.COMBINATIONS:,} settings."
            )
        return {self._add(source, job): units for job, units in jobs.items()}

    def _add(self, source: Source, job: Job) -> str:
        source = source.for_learner(job.learner.compiled is not None)
        rows = f"{self.prefix}-{keys.of_task(['read_table' if source.is_shared else 'simulate'], source)}"
        spec = FitSpec(job, rows, source.is_shared)
        foreign = job.learner.modules and keys.of_estimators(job.learner.modules, self.path.parent.resolve())
        key = f"{self.prefix}-{keys.of_task(FIT_RULES, spec, foreign)}"
        if not (self.root / layout.SPECS / key).exists():  # otherwise it passed its checks in an earlier run
            source.check(job.bagging)
            job.learner.check(source, job.bagging)
        self.rows[rows], self.fits[key], self.costs[key] = source, spec, Cost(job, source.shape)
        return key
