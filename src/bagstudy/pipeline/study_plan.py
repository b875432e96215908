"""One study file as keyed jobs, checked as far as can be done before any of them starts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bagstudy.errors import StudyError
from bagstudy.job import Job, Problem
from bagstudy.pipeline import keys, layout, specs
from bagstudy.pipeline.cost import Cost
from bagstudy.pipeline.specs import Chapter, TableSpec
from bagstudy.study import limits
from bagstudy.study.load import blaming, load_study
from bagstudy.study.schema import DataStudy, Learner, SimulatedStudy

INFINITE_SIZE = 500_000
INFINITE_SIZE_OF_ESTIMATORS = 20_000  # many estimators could not finish the trees' size


class StudyPlan:
    def __init__(self, path: Path, seed: int) -> None:
        self.path, self.name, self.study = path, path.stem, load_study(path)
        self.prefix = keys.key(self.name)[:8]  # of every key of this study
        self.seed = seed if self.study.seed is None else self.study.seed
        self.problems: list[dict[str, Job]] = []
        self.costs: dict[str, Cost] = {}
        self.table: tuple[str, TableSpec] | None = None
        with blaming(path):
            if isinstance(self.study, SimulatedStudy):
                self.units = self.study.replicates
                self._plan_simulation(self.study)
            else:
                self.units = 1 if self.study.validation.holdout else self.study.validation.folds
                self._plan_data(self.study)
        self.summary_key = keys.key(list(self.costs), self.units, self.halves, keys.code("summary"))

    @property
    def chapter(self) -> Chapter:
        settings = self.study.model_dump(mode="json", exclude_none=True, exclude={"title", "reproduces"})
        settings["learners"] = {name: learner.settings for name, learner in self.study.learners.items()}
        settings["bagging"] = {
            "trees": self.study.bagging.trees,
            "resamples": [way._asdict() for way in self.study.bagging.ways],
        }
        return Chapter(self.name, self.study.title or self.name, self.part, self.seed, settings)

    @property
    def part(self) -> str | None:
        return getattr(self.study, "reproduces", None)

    @property
    def unit(self) -> str:
        return "fold" if self.table else "replicate"

    @property
    def halves(self) -> bool:
        """Whether its claims set the even replicates against the odd ones."""
        return self.part == "detra_example"

    @property
    def fits(self) -> int:
        jobs = [cost.job for cost in self.costs.values() if not cost.job.is_glm]
        return self.units * (2 if self.table else 1) * sum(1 + job.trees * len(job.resamples) for job in jobs)

    def _plan_simulation(self, study: SimulatedStudy) -> None:
        features = {name: feature.model_dump(exclude_none=True) for name, feature in study.features.items()}
        for name, scenario in study.scenarios.items():
            for size in study.train_sizes:
                settings = {
                    "features": features,
                    "scenario": scenario.model_dump(exclude_none=True),
                    "validation_size": study.validation_size or size,
                }
                problem = Problem(self.seed, scenario.family, name, size, settings)
                source = keys.code("simulated")
                jobs = dict(self._job(problem, *learner, source) for learner in study.learners.items())
                if unchecked := list(_new(jobs)):
                    # A run with nothing new need not import polars.
                    from bagstudy.simulation.replicates import check

                    check(problem)
                    _check_estimators(unchecked)
                self.problems.append(jobs)
                self.costs |= {key: Cost.simulated(job) for key, job in jobs.items()}

    def _plan_data(self, study: DataStudy) -> None:
        path = self.path.parent / Path(study.data.path).expanduser()
        if not path.is_file():
            raise StudyError(f"data.path: there is no file {path}. The path is relative to the study file.")
        if path.stat().st_size > limits.DATA_BYTES:
            raise StudyError(f"data.path: {path.name} is past the limit of {limits.DATA_BYTES:,} bytes.")
        settings = study.model_dump(include={"data", "validation"}, exclude_none=True)
        problem = Problem(self.seed, study.data.family, "data", 0, settings)
        content = keys.content(path)
        source = keys.key(content, keys.code("data"))
        jobs = dict(self._job(problem, name, learner, source) for name, learner in study.learners.items())
        jobs[self._key(problem, source, "glm")] = Job(problem, "GLM", {}, 1, ())
        table_key = self._key(problem, content, keys.code("table"))
        if (unchecked := list(_new(jobs))) or not (layout.SPECS / table_key).exists():
            _check_estimators(unchecked)
            rows, width = _check_table(problem, path, next(iter(jobs.values())))
        else:
            *_, rows, width = specs.read(table_key)
        self.table = table_key, TableSpec(problem, path, content, rows, width)
        self.problems.append(jobs)
        self.costs = {
            key: Cost(job, rows, 2 * rows, len(study.data.features), width) for key, job in jobs.items()
        }

    def _job(self, problem: Problem, name: str, learner: Learner, source: str) -> tuple[str, Job]:
        study = self.study
        infinite = (
            _infinite_size(study, learner, problem.train_size) if isinstance(study, SimulatedStudy) else 0
        )
        job = Job(problem, name, learner.settings, study.bagging.trees, study.bagging.ways, infinite)
        if not learner.estimator:
            return self._key(job, source), job
        folder = self.path.parent.resolve()
        key = self._key(job, source, keys.estimator_code(learner.estimator, folder))
        return key, job._replace(settings=job.settings | {"folder": str(folder)})

    def _key(self, *parts: Any) -> str:
        return f"{self.prefix}-{keys.key(*parts)}"


def _infinite_size(study: SimulatedStudy, learner: Learner, train_size: int) -> int:
    usual = INFINITE_SIZE_OF_ESTIMATORS if learner.estimator else INFINITE_SIZE
    affordable = 20 * INFINITE_SIZE // len(study.features)
    return study.infinite_size or max(min(max(usual, 5 * train_size), affordable), train_size)


def _new(jobs: dict[str, Job]) -> Iterator[Job]:
    """A job whose spec is on disk passed its checks in an earlier run."""
    return (job for key, job in jobs.items() if not (layout.SPECS / key).exists())


def _check_estimators(jobs: list[Job]) -> None:
    for job in jobs:
        if "estimator" in job.settings:
            from bagstudy.fitting.estimators import named_estimator

            named_estimator(job)


def _check_table(problem: Problem, path: Path, job: Job) -> tuple[int, int]:
    from bagstudy.data.splits import check_sizes, read_table

    table = read_table(problem, path)
    check_sizes(job, table)
    return len(table.rows), sum(len(labels) or 1 for labels in table.labels.values())
