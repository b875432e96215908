"""A scenario at one size as a source: each replicate is a fresh sample of its population."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from bagstudy import streams
from bagstudy.bagging import Bagging
from bagstudy.sources.design import MOST_CELLS, Design
from bagstudy.sources.samples import Sample, Split, SplitId, Splitter, TargetName
from bagstudy.sources.source import Shape, Source
from bagstudy.study.schema import FeatureSpec, Scenario, SimulatedStudy
from bagstudy.study.sweeps import Swept

if TYPE_CHECKING:
    from bagstudy.sources.populations.population import Population

INFINITE_SIZE = 500_000
INFINITE_SIZE_OF_ESTIMATORS = 20_000  # many estimators could not finish the trees' size


@dataclass(frozen=True)
class Simulation(Source):
    name: str
    scenario: Scenario
    features: dict[str, FeatureSpec]
    train_size: int
    validation_size: int
    infinite_size: int  # 0 until `for_learner` has put in the default
    replicates: int = field(repr=False)  # no part of its key, since more of them only add batches

    unit, has_truth, is_shared = "replicate", True, False

    @classmethod
    def of_study(cls, study: SimulatedStudy, seed: int) -> Iterator[Self]:
        for name, scenario in study.scenarios.items():
            for size in study.train_sizes:
                sizes = (
                    size,
                    study.validation_size or size,
                    study.infinite_size or 0,
                    study.replicates_at(size),
                )
                yield cls(seed, scenario.response_family, name, scenario, study.features, *sizes)

    @property
    def units(self) -> int:
        return self.replicates

    @property
    def stream(self) -> tuple[int, str]:
        """The scenarios of a sweep share their random numbers, so that its curves are smooth."""
        return self.seed, Swept.of(self.name).base

    @property
    def label(self) -> str:
        return f"{self.name}, n = {self.train_size:,}"

    def for_learner(self, compiled: bool) -> Self:
        usual = max(INFINITE_SIZE if compiled else INFINITE_SIZE_OF_ESTIMATORS, 5 * self.train_size)
        affordable = 20 * INFINITE_SIZE // len(self.features)
        return replace(self, infinite_size=self.infinite_size or max(min(usual, affordable), self.train_size))

    @property
    def shape(self) -> Shape:
        size, features = self.train_size, len(self.features)
        cells = math.prod(spec.count for spec in self.features.values())
        finite = cells <= MOST_CELLS
        points = int(cells if finite else 4096 if features > 1 else min(max(1024, size), MOST_CELLS))
        outcomes = 6 * cells if finite and self.family.counts_events else math.inf
        rows, validation = (int(min(n, outcomes)) for n in (size, self.validation_size))
        width = sum(len(spec.levels or [0]) for spec in self.features.values())
        return Shape(
            size,
            rows,
            rows + validation + points,
            features,
            width,
            rows + validation,
            points,
            self.infinite_size,
        )

    def population(self) -> "Population":
        from bagstudy.sources.populations.population import (
            Population,  # a plan with nothing new needs no polars
        )

        return Population(self.name, self.scenario, self.features)

    def check(self, bagging: Bagging) -> None:
        self.population().check()

    def records(self, batch: range) -> Iterator[Splitter | Split]:
        """No stream names the learner, so all learners see the same rows."""
        population = self.population()
        yield (design := self._design(population))
        overall = design.points.mean
        if batch.start == 0:
            stream: tuple[object, ...] = (*self.stream, "infinite")
            rows = population.draw_without_noise(self.infinite_size, streams.generator(*stream))
            yield Split(SplitId(0, "infinite"), stream, population.levels, rows, {}, overall)
        sizes: dict[TargetName, int] = {"training": self.train_size, "validation": self.validation_size}
        for replicate in batch:
            stream = (*self.stream, self.train_size, replicate)
            targets: dict[TargetName, Sample] = {}
            truth: dict[TargetName, np.ndarray] = {}
            for name, size in sizes.items():
                targets[name], truth[name] = population.draw(size, streams.generator(*stream, name))
            yield Split(
                SplitId(replicate), stream, population.levels, targets["training"], targets, overall, truth
            )

    def _design(self, population: "Population") -> Design:
        from bagstudy.sources.populations.points import evaluation_points, profile

        points = evaluation_points(population, self.train_size, streams.generator(*self.stream, "points"))
        family, dispersion = population.family, self.scenario.dispersion
        scale = float(np.hypot(np.sqrt(family.variance(points.mean, dispersion)), points.y.std())) or 1.0
        residual = family.residual_error(points.y, dispersion)
        return Design(
            points, profile(population), residual, scale, scale**2 if family.has_squared_loss else 1.0
        )
