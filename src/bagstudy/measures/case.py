"""All that was measured on one problem, and the table in which users get it."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from bagstudy.job import Job, Resample
from bagstudy.measures.estimate import UNKNOWN, Estimate, Measures, Model

MODEL_COLUMNS = {
    "learner": pl.String,
    "model": pl.String,
    "replace": pl.Boolean,
    "fraction": pl.Float64,
    "g": pl.Float64,
    "trees": pl.Int64,
}
MEASURE_COLUMNS = {"measure": pl.String, "estimate": pl.Float64, "se": pl.Float64}


@dataclass
class Case:
    """One scenario at one size, or one data table."""

    jobs: list[Job]  # one per learner
    train_size: int
    replicates: int  # or folds
    measures: Measures = field(default_factory=dict)
    halves: tuple[Measures, Measures] = field(default_factory=lambda: ({}, {}))  # even and odd replicates
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)  # what figures show beside the measures
    facts: dict[str, Any] = field(default_factory=dict)

    @property
    def job(self) -> Job:
        """The first learner's, which figures show when they show one."""
        return self.jobs[0]

    @property
    def scenario(self) -> str:
        return self.job.problem.scenario

    @property
    def family(self) -> str:
        return self.job.problem.family

    def get(self, model: Model, measure: str, half: int | None = None) -> Estimate:
        return (self.measures if half is None else self.halves[half]).get((model, measure), UNKNOWN)

    def single(self, learner: str | None = None) -> Model:
        return Model(learner or self.job.learner, "single")

    def member(self, learner: str | None = None, way: Resample | None = None) -> Model:
        return Model(learner or self.job.learner, "member", way or self.job.featured)

    def bag(self, learner: str | None = None, way: Resample | None = None, trees: int | None = None) -> Model:
        return Model(learner or self.job.learner, "bagged", way or self.job.featured, trees or self.job.trees)

    def estimates(self) -> pl.DataFrame:
        rows = [
            (*model_columns(model), measure, e.value, e.se) for (model, measure), e in self.measures.items()
        ]
        table = pl.DataFrame(rows, schema=MODEL_COLUMNS | MEASURE_COLUMNS, orient="row").fill_nan(None)
        return table.select(
            pl.lit(self.scenario).alias("scenario"),
            pl.lit(self.train_size, pl.Int64).alias("train_size"),
            pl.all(),
        )


def model_columns(model: Model) -> tuple[Any, ...]:
    way = model.resample.rounded() if model.resample else (None, None, None)
    return model.learner, model.kind, *way, model.trees


def differences(measures: Measures, names: tuple[str, ...]) -> Measures:
    """Each member's and bag's paired difference from the single model of its learner."""
    paired = {}
    for (model, name), estimate in measures.items():
        if name in names and model.kind in ("member", "bagged"):
            single = measures[Model(model.learner, "single"), name]
            paired[model, f"{name}_vs_single"] = estimate - single
            if name == "excess_error":
                paired[model, f"{name}_over_single"] = estimate / single
    return paired
