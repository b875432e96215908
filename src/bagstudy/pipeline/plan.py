"""A whole run: its studies, batches and keys."""

import math
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from bagstudy.errors import StudyError, suggest
from bagstudy.pipeline import batches, keys, layout
from bagstudy.pipeline.cost import Cost
from bagstudy.pipeline.specs import SummarySpec
from bagstudy.pipeline.study_plan import StudyPlan
from bagstudy.study import limits


class Plan:
    def __init__(self, config: dict[str, Any], folder: Path, cores: Callable[[], int | None]) -> None:
        """`folder` is where the listed study files are relative to. `cores` gives None on a cluster."""
        paths, self.seed = _settings(config, folder)
        self.studies = {path.stem: StudyPlan(path, self.seed) for path in paths}
        self.chapters = [study.chapter for study in self.studies.values()]
        self.parts = [chapter.part for chapter in self.chapters if chapter.part]
        for part, count in Counter(self.parts).items():
            if count > 1:
                names = " and ".join(chapter.name for chapter in self.chapters if chapter.part == part)
                raise StudyError(f"{names} both have `reproduces: {part}`; keep that line in one of them.")
        self.owner = {job: study for study in self.studies.values() for job in study.costs}
        self.tables = dict(study.table for study in self.studies.values() if study.table)
        self.cores = cores
        self._refuse_excess()

    def _refuse_excess(self) -> None:
        if (most := max(self.cost(job).megabytes() for job in self.owner)) > limits.MEGABYTES:
            raise StudyError(
                f"one job would need about {most / 1000:,.0f} GB of memory, past the limit of "
                f"{limits.MEGABYTES // 1000:,} GB. Ask for fewer rows or trees, or for smaller trees."
            )
        count = sum(
            math.ceil(study.units / batches.most_units(self.cost(job))) for job, study in self.owner.items()
        )
        if count > limits.BATCHES:
            raise StudyError(
                f"this run needs {count:,} batches of work, past the limit of {limits.BATCHES:,}. "
                "Ask for fewer replicates, trees or resamples, or run the studies one by one."
            )

    def cost(self, job: str) -> Cost:
        return self.owner[job].costs[job]

    @cached_property
    def batches(self) -> dict[str, list[range]]:
        total = sum(self.cost(job).seconds * study.units for job, study in self.owner.items())
        seconds = batches.seconds_per_batch(total, self.cores())
        return {
            job: batches.cut(job, study.units, self.cost(job), seconds) for job, study in self.owner.items()
        }

    def threads(self, job: str) -> int:
        """Cores that the batches alone would leave idle go to the growing of trees."""
        return max(1, (self.cores() or 1) // self._busy) if self.cost(job).job.own_tree else 1

    @cached_property
    def _busy(self) -> int:
        return sum(len(cuts) for job, cuts in self.batches.items() if not self.cost(job).job.is_glm)

    def summary_inputs(self, study: str) -> list[Path]:
        plan = self.studies[study]
        files = [
            layout.batch_file(job, units, kind)
            for job in plan.costs
            for units in self.batches[job]
            for kind in ("bags", "scores")
        ]
        return files + ([layout.TABLES / plan.table[0]] if plan.table else [])

    @cached_property
    def keys(self) -> dict[tuple[str, str], str]:
        """Per step and study, the key of each output whose name is fixed."""
        summaries = [study.summary_key for study in self.studies.values()]
        theory = keys.key(self.seed, keys.code("theory"))
        parts = [(chapter.name, chapter.part) for chapter in self.chapters]
        run = (summaries, theory, self.chapters)
        made = {
            ("theory", layout.OVERVIEW): theory,
            ("claims", layout.OVERVIEW): keys.key(summaries, theory, parts, keys.code("claims")),
            ("draw", layout.OVERVIEW): keys.key(summaries, theory, parts, keys.code("figures")),
            ("render", layout.OVERVIEW): keys.key(
                run, [keys.code(kind) for kind in ("claims", "figures", "report")]
            ),
        }
        for name, study in self.studies.items():
            made["summarise", name] = keys.key(name, study.summary_key)
            made["draw", name] = keys.key(study.summary_key, name, study.chapter.part, keys.code("figures"))
        return made

    def stamp(self, step: str, study: str = layout.OVERVIEW) -> Path:
        return layout.STAMPS / f"{step}-{keys.key(study)}" / self.keys[step, study]

    def results(self) -> list[Path]:
        """All that a run must leave. The stamps are listed so that a missing one is always made again."""
        files = [layout.REPORT, layout.FIGURES_DONE, layout.CLAIMS]
        for name, study in self.studies.items():
            files.append(layout.RESULTS / name / "estimates.csv")
            if study.table:
                files.append(layout.RESULTS / name / "predictions.parquet")
        if self.parts:
            files += [layout.RESULTS / "functionals.csv", layout.RESULTS / "bootstrap.csv"]
        return files + [self.stamp(*made) for made in self.keys if self.parts or made[0] != "theory"]

    def report_is_current(self) -> bool:
        stamp = self.stamp("render")
        return (
            stamp.exists()
            and layout.REPORT.exists()
            and layout.REPORT.stat().st_mtime >= stamp.stat().st_mtime
        )

    @cached_property
    def specs(self) -> dict[str, object]:
        specs: dict[str, object] = {**{job: self.cost(job).job for job in self.owner}, **self.tables}
        for (step, name), key in self.keys.items():
            if step == "summarise":
                study = self.studies[name]
                cuts = {job: self.batches[job] for job in study.costs}
                specs[key] = SummarySpec(
                    study.problems,
                    cuts,
                    study.units,
                    study.table and study.table[0],
                    study.halves,
                )
            else:
                specs[key] = self.seed if step == "theory" else self.chapters
        return specs


def _settings(config: dict[str, Any], folder: Path) -> tuple[list[Path], int]:
    for name in config.keys() - {"studies", "seed"}:
        raise StudyError(f"configuration: unknown key {name!r}. {suggest(name, ['studies', 'seed'])}")
    if type(seed := config["seed"]) is not int or seed < 0:
        raise StudyError(f"configuration: seed should be a whole number of at least 0, not {seed!r}.")
    listed = config["studies"] if isinstance(config["studies"], list) else [config["studies"]]
    if not listed or not all(listed):
        raise StudyError("configuration: studies should name at least one study file.")
    paths: dict[str, Path] = {}
    for path in (folder / Path(str(name)).expanduser() for name in listed):
        if other := paths.get(path.stem.casefold()):
            raise StudyError(f"{other} and {path} would both write to results/{path.stem}; rename one.")
        paths[path.stem.casefold()] = path
    return list(paths.values()), seed
