"""A whole run: its studies, batches and keys."""

import math
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from bagstudy import storage
from bagstudy.errors import StudyError, suggest
from bagstudy.home import HOME
from bagstudy.learners import comparators
from bagstudy.pipeline import batches, imports, keys, layout, ownership
from bagstudy.pipeline.batch_files import RESULTS, Batch, Piece
from bagstudy.pipeline.cost import Cost, minutes
from bagstudy.pipeline.job_server import SIMULATING
from bagstudy.pipeline.schedule import Schedule
from bagstudy.pipeline.specs import ChapterSpec, DrawSpec, FitSpec, ModelSpec
from bagstudy.pipeline.study_plan import StudyPlan
from bagstudy.report.charts.names import figure_name
from bagstudy.study import limits, syntax


class Plan:
    def __init__(self, config: dict[str, Any], cores: Callable[[], int | None], root: Path = Path()) -> None:
        """`cores` gives None on a cluster. `root` is the folder that holds the results and the report."""
        paths, self.seed = _settings(config)
        self.cores, self.root = cores, root
        self.studies = {path.stem: StudyPlan(path, self.seed, root) for path in paths}
        self.parts = [study.part for study in self.studies.values() if study.part]
        for part, count in Counter(self.parts).items():
            if count > 1:
                names = " and ".join(name for name, study in self.studies.items() if study.part == part)
                raise StudyError(f"{names} both have `reproduces: {part}`; keep that line in one of them.")
        self.owner = {job: study for study in self.studies.values() for job in study.fits}
        self._refuse_excess()
        self.specs: dict[str, object] = {}
        self.keys: dict[tuple[str, str], str] = {}  # of each output whose name is fixed, by rule and study
        self.own_reports = {name: layout.own_report(name) for name, s in self.studies.items() if not s.part}
        self._pieces: dict[Batch, list[Piece]] = {}
        self._is_prepared = False
        self._add_tasks()

    def _refuse_excess(self) -> None:
        if (most := max(self.cost(job).megabytes() for job in self.owner)) > limits.MEGABYTES:
            raise StudyError(
                f"one job would need about {most / 1000:,.0f} GB of memory, past the limit of "
                f"{limits.MEGABYTES // 1000:,} GB. Ask for fewer rows or trees, or for smaller trees."
            )
        count = sum(math.ceil(self.units(job) / batches.most_units(self.cost(job))) for job in self.owner)
        if count > limits.BATCHES:
            raise StudyError(
                f"this run needs {count:,} batches of work, past the limit of {limits.BATCHES:,}. "
                "Ask for fewer replicates, trees or resamples, or run the studies one by one."
            )

    def _add_tasks(self) -> None:
        def add(rule: str, study: str, spec: object, *inputs: object) -> str:
            key = self.keys[rule, study] = keys.of_task([rule], spec, *inputs)
            self.specs[key] = spec
            return key

        whole, parts = layout.OVERVIEW, {name: study.part for name, study in self.studies.items()}
        measured, drawn, fitted = [], [], []
        for name, study in self.studies.items():
            self.specs |= study.rows | study.fits
            measured.append(add("summarise", name, study.summary))
            drawn.append(add("draw", name, DrawSpec(name, {name: study.part}), measured[-1]))
            if not study.source.has_truth:
                fitted.append(add("fit_model", name, ModelSpec(name), measured[-1]))
                add("write_workbook", name, (name, study.study.title or name), measured[-1])
        if self.parts:
            measured.append(add("theory", whole, self.seed))
        drawn.append(add("draw", whole, DrawSpec(whole, parts), measured))
        add("collect_figures", whole, [whole, *self.studies], drawn)
        chapters = [ChapterSpec(name, study.seed, study.study) for name, study in self.studies.items()]
        templates = [keys.content(path) for path in sorted(HOME.glob("reports/templates/**/*.*"))]
        add("render", whole, chapters, drawn, fitted, add("claims", whole, parts, measured), templates)

    def prepare(self) -> None:
        """Make sure that the run would replace no file of the user's, and write what its jobs will read."""
        for path, why in self._obstacles():
            raise StudyError(
                f"this run would have to replace {path}, but {why}. Nothing was touched. "
                "Move or rename that file, or run in another folder."
            )
        for study in self.studies.values():
            for stored, records in study.tables.items():
                if records:
                    storage.write_records(self.root / stored, records)
                    study.tables[stored] = ()
        for key, spec in self.specs.items():
            storage.save(self.root / layout.SPECS / key, spec)
        self._is_prepared = True

    def _obstacles(self) -> Iterator[tuple[Path, str]]:
        """The files that stand in the run's way, each with the reason why it must stay."""
        inputs = {path.resolve() for study in self.studies.values() for path in study.inputs}
        written = [self.root / path for path in (*self.outputs(), layout.FIGURES_DONE, layout.LEDGER)]
        # Of these, a run removes the ones that are bagstudy's own.
        cleared = [
            self.root / of(name)
            for name in self.studies
            for of in (layout.predictions, layout.replicates, layout.answer, layout.workbook, layout.model)
        ]
        for path in (*written, *cleared, *(self.root / layout.FIGURES).glob("*")):
            if path.resolve() in inputs and (path in written or not ownership.is_foreign(path)):
                yield path, "a study reads it"
        blocking = [folder for path in written for folder in path.parents if folder.is_file()]
        for path in (*blocking, *filter(ownership.is_foreign, (self.root / path for path in self.outputs()))):
            yield path, "bagstudy did not write it, or it was changed since"

    def kept_figures(self) -> Iterator[Path]:
        """The user's files that stand where a figure of this run may be saved."""
        starts = (
            "overview.",
            "bootstrap-",
            "claims-",
            "functionals-",
            *(f"{figure_name(name)}-" for name in self.studies),
        )
        for path in sorted((self.root / layout.FIGURES).glob("*")):
            if path.name.startswith(starts) and ownership.is_foreign(path):
                yield path

    def tidy(self) -> None:
        """Remove the work that this run's studies no longer need. That of other studies stays."""
        needed = {*self.specs, *(stored.name for study in self.studies.values() for stored in study.tables)}
        needed |= {batch.key for batch in self.batches}
        unwanted = [
            path
            for study in self.studies.values()
            for folder in (layout.FITS, layout.TABLES, layout.SPECS, layout.LOGS)
            for path in (self.root / folder).glob(f"{study.prefix}-*")
            if path.name not in needed
        ]
        planned = {self.root / batch.file(kind) for batch in self.batches for kind in RESULTS}
        for job in self.owner:
            unwanted += [path for path in (self.root / layout.FITS / job).glob("*") if path not in planned]
        for path in unwanted:
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def cost(self, job: str) -> Cost:
        return self.owner[job].costs[job]

    def units(self, job: str) -> int:
        return self.owner[job].units[job]

    @cached_property
    def schedules(self) -> dict[str, Schedule]:
        """They follow the cores and the finished work, neither of which is known until Snakemake sets out."""
        total = sum(self.cost(job).seconds_of(range(self.units(job))) for job in self.owner)
        seconds = batches.seconds_per_batch(total, self.cores())
        found = {
            name: Schedule(study, seconds, self.cores(), self.root) for name, study in self.studies.items()
        }
        if self._is_prepared:
            for schedule in found.values():
                schedule.prepare()
        return found

    @cached_property
    def batches(self) -> dict[Batch, list[Piece]]:
        return {batch: pieces for each in self.schedules.values() for batch, pieces in each.batches.items()}

    def threads(self, batch: Batch) -> int:
        """Cores that the batches alone would leave idle go to the growing of trees."""
        is_compiled = all(self.cost(job).job.learner.compiled for job, _ in self.pieces(batch))
        return max(1, cores // self._busy) if is_compiled and (cores := self.cores()) else 1

    @cached_property
    def _busy(self) -> int:
        return sum(bool(self.cost(first.job).job.bagging.resamples) for first, *_ in self.batches.values())

    def pieces(self, batch: Batch) -> list[Piece]:
        """A job on a cluster takes them from the run that submitted it, whose schedule it cannot know."""
        if batch not in self._pieces:
            self._pieces[batch] = batch.pieces(self.root)
        return self._pieces[batch]

    def spec(self, batch: Batch) -> FitSpec:
        """Of its first piece. The others go through the same rules."""
        job = self.pieces(batch)[0].job
        return self.owner[job].fits[job]

    def rows(self, batch: Batch) -> Path:
        """A table has one file of rows. Simulated rows have one for each batch, to be deleted early."""
        spec = self.spec(batch)
        return layout.TABLES / spec.rows if spec.shared else batch.file("samples")

    def megabytes(self, batch: Batch) -> int:
        return max(self.cost(job).megabytes() for job, _ in self.pieces(batch))

    def minutes(self, batch: Batch) -> int:
        return minutes(sum(self.cost(job).most_seconds(len(units)) for job, units in self.pieces(batch)))

    def summary_inputs(self, name: str) -> list[Path]:
        shared = [layout.TABLES / key for key, source in self.studies[name].rows.items() if source.is_shared]
        return [batch.file(kind) for batch in self.schedules[name].batches for kind in RESULTS] + shared

    def modules_ahead(self) -> list[str]:
        """What the jobs will import, in the order in which they first need it. Of estimators, only
        scikit-learn's: another library might start threads, and a user's module is loaded afresh."""
        learners = [self.cost(job).job.learner for job in self.owner]
        named = {
            module for learner in learners for module in learner.modules if module.startswith("sklearn.")
        }
        has_rivals = any(isinstance(learner, comparators.BuiltInRival) for learner in learners)
        rivals = [name for name in imports.imported_by(Path(comparators.__file__)) if ".rivals." in name]
        simulates = any(study.source.has_truth for study in self.studies.values())
        later = [
            "pipeline.summary_step",
            "pipeline.run_figures",
            "report.charts.export",
            "pipeline.render_step",
        ]
        return [
            *SIMULATING * simulates,
            *rivals * has_rivals,
            *sorted(named),
            *(f"bagstudy.{module}" for module in later),
        ]

    def stamp(self, rule: str, study: str = layout.OVERVIEW) -> Path:
        return layout.STAMPS / f"{rule}-{keys.key(study)}" / self.keys[rule, study]

    def outputs(self) -> list[Path]:
        """The files of a fixed name that the run writes for users."""
        files = [layout.REPORT, *self.own_reports.values(), layout.CLAIMS, layout.COMPARISONS]
        files += [layout.FUNCTIONALS, layout.BOOTSTRAP] * bool(self.parts)
        return files + [path for study in self.studies.values() for path in study.outputs]

    def targets(self) -> list[Path]:
        """All that a run must leave. The stamps are listed so that a missing one is always made again."""
        stamps = (self.stamp(*made) for made in self.keys)
        return [*self.outputs(), layout.FIGURES_DONE, layout.LAST_WORDS, *stamps]

    def report_is_current(self) -> bool:
        stamp, *made = (self.root / path for path in (self.stamp("render"), layout.REPORT, layout.LAST_WORDS))
        return stamp.exists() and all(p.exists() and p.stat().st_mtime >= stamp.stat().st_mtime for p in made)


def _settings(config: dict[str, Any]) -> tuple[list[Path], int]:
    """Study files that a user names are relative to the current folder, and the shipped ones to ours."""
    folder = Path() if "studies" in config else HOME
    config = syntax.parse((HOME / "config/config.yaml").read_bytes()) | config
    for name in config.keys() - {"studies", "seed"}:
        raise StudyError(f"configuration: unknown key {name!r}. {suggest(name, ['studies', 'seed'])}")
    if type(seed := config["seed"]) is not int or seed < 0:
        raise StudyError(f"configuration: seed should be a whole number of at least 0, not {seed!r}.")
    listed = config["studies"] if isinstance(config["studies"], list) else [config["studies"]]
    if not listed or not all(listed):
        raise StudyError("configuration: studies should name at least one study file.")
    paths: dict[str, Path] = {}
    for path in (folder / os.path.expanduser(str(name)) for name in listed):
        if other := paths.get(path.stem.casefold()):
            raise StudyError(f"{other} and {path} would both write to results/{path.stem}; rename one.")
        paths[path.stem.casefold()] = path
    return list(paths.values()), seed
