"""All that was measured on one source, and the table in which users get it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from bagstudy.bagging import Bagging, Resample
from bagstudy.families import Family
from bagstudy.learners.learner import Learner
from bagstudy.measures.diagnostics import Cell, Diagnostics
from bagstudy.measures.drift import Drift
from bagstudy.measures.estimate import UNKNOWN, Estimate
from bagstudy.measures.models import MEASURE_COLUMNS, MODEL_COLUMNS, Measures, Model
from bagstudy.measures.standings import Choices
from bagstudy.sources.dataset import RowCounts
from bagstudy.sources.simulation import Simulation
from bagstudy.sources.source import Source
from bagstudy.sources.table_source import TableSource


@dataclass
class Case:
    """One scenario at one size, or one table."""

    source: Source
    scenario: str
    train_size: int
    learners: list[Learner]  # the candidates
    bagging: Bagging
    replicates: int  # or folds
    measures: Measures

    @property
    def learner(self) -> Learner:
        """The first, which figures show when they show one."""
        return self.learners[0]

    @property
    def family(self) -> Family:
        return self.source.family

    def get(self, model: Model, measure: str) -> Estimate:
        return self.measures.get((model, measure), UNKNOWN)

    def single(self, learner: str | None = None) -> Model:
        return Model(learner or self.learner.name, "single")

    def member(self, learner: str | None = None, resample: Resample | None = None) -> Model:
        return Model(learner or self.learner.name, "member", resample or self.bagging.featured)

    def bag(
        self, learner: str | None = None, resample: Resample | None = None, trees: int | None = None
    ) -> Model:
        return self.member(learner, resample)._replace(kind="bagged", trees=trees or self.bagging.trees)

    def estimates(self) -> pl.DataFrame:
        rows = [(*model.columns(), measure, e.value, e.se) for (model, measure), e in self.measures.items()]
        table = pl.DataFrame(rows, schema=MODEL_COLUMNS | MEASURE_COLUMNS, orient="row").fill_nan(None)
        return self.placed(table)

    def placed(self, table: pl.DataFrame) -> pl.DataFrame:
        """With the columns that name this case."""
        place = pl.lit(self.scenario).alias("scenario"), pl.lit(self.train_size, pl.Int64).alias("train_size")
        return table.select(*place, pl.all())


@dataclass
class SimulatedCase(Case):
    """Its fields beyond the measures are the first learner's."""

    source: Simulation
    halves: list[Measures]  # of the even and of the odd replicates alone, if the study asks for them
    unbagged: list[Learner]  # those that were fitted as single models only
    replicates_of: dict[str, int]  # each learner
    has_signal: bool
    feature: str  # that the profile runs along
    held: dict[str, Any]  # the other features' values on the profile
    moving: list[str]  # those that move along with it
    pointwise: pl.DataFrame
    examples: pl.DataFrame
    sample: pl.DataFrame  # the first training set, if it has one numeric feature

    def get(self, model: Model, measure: str, half: int | None = None) -> Estimate:
        return (self.measures if half is None else self.halves[half]).get((model, measure), UNKNOWN)


class Groups(NamedTuple):
    total: int
    on_both_sides: int  # of the first fold


@dataclass
class TableCase(Case):
    source: TableSource
    rivals: list[Learner]
    failures: dict[str, str]  # why a built-in rival is left out, by its name
    categories: set[str]  # the features that have levels
    event: str  # whose probability is predicted, if the response has two values
    classes: list[str]
    usual_class: (
        tuple[str, float] | None
    )  # that both picks predict most, with the lower of their shares of it
    is_search: bool  # whether the learners are those of the default search
    counts: RowCounts
    held_out: int  # rows
    mean: float
    groups: Groups | None
    choices: Choices
    half: int  # the training rows behind the variances
    diagnostics: Diagnostics
    importance: dict[str, Estimate]  # for the chosen bag, as a share of a constant's error; highest first
    partial_dependence: dict[
        str, dict[Model, list[tuple[Cell, float]]]
    ]  # by feature: the mean prediction in each cell
    drifts: list[Drift]
    outline: pl.DataFrame | None  # of the chosen single model, if it is a tree

    def learner_of(self, model: Model) -> Learner:
        return next(learner for learner in self.learners if learner.name == model.learner)
