"""A scenario at one size as a source: each replicate is a fresh sample of its population."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from bagstudy import streams
from bagstudy.bagging import Bagging
from bagstudy.sources.design import MOST_CELLS, Design
from bagstudy.sources.populations.origins import Designed, Tabulated
from bagstudy.sources.samples import Sample, Split, SplitId, Splitter, TargetName
from bagstudy.sources.source import Shape, Source
from bagstudy.study.scenarios import Scenario
from bagstudy.study.schema import SimulatedStudy
from bagstudy.study.sweeps import Swept

if TYPE_CHECKING:
    from bagstudy.sources.populations.population import Population

INFINITE_SIZE = 500_000
INFINITE_SIZE_OF_ESTIMATORS = 20_000  # many estimators could not finish the trees' size


@dataclass(frozen=True)
class Simulation(Source):
    name: str
    scenario: Scenario
    origin: Designed | Tabulated
    train_size: int
    validation_size: int
    infinite_size: int  # 0 until `for_learner` has put in the default
    replicates: int = field(repr=False)  # no part of its key, since more of them only add batches

    unit, has_truth, is_shared = "replicate", True, False

    @classmethod
    def of_study(cls, study: SimulatedStudy, origin: Designed | Tabulated, seed: int) -> Iterator[Self]:
        for name, scenario in study.scenarios.items():
            for size in study.train_sizes:
                sizes = (
                    size,
                    study.validation_size or size,
                    study.infinite_size or 0,
                    study.replicates_at(size),
                )
                yield cls(seed, scenario.response_family, name, scenario, origin, *sizes)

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
        affordable = 20 * INFINITE_SIZE // self.shape.features
        return replace(self, infinite_size=self.infinite_size or max(min(usual, affordable), self.train_size))

    @property
    def shape(self) -> Shape:
        size, (widths, cells, _) = self.train_size, self.origin.extent
        seen = self.scenario.features or widths
        features, width = len(seen), sum(widths[name] for name in seen)
        finite, is_table = cells <= MOST_CELLS, isinstance(self.origin, Tabulated)
        points = int(
            min(cells if finite or is_table else 4096 if len(widths) > 1 else max(1024, size), MOST_CELLS)
        )
        is_counted = finite and self.family.counts_events and not self.has_exposure
        rows, validation = (int(min(n, 6 * cells if is_counted else n)) for n in (size, self.validation_size))
        return Shape(
            size,
            rows,
            rows + validation + points,
            features,
            width,
            rows + validation,
            points,
            int(cells) if is_table else self.infinite_size,
        )

    @property
    def has_exposure(self) -> bool:
        return self.scenario.exposure is not None or self.origin.extent.has_exposure

    def population(self) -> "Population":
        return self.origin.population(self.name, self.scenario)

    def check(self, bagging: Bagging) -> None:
        self.origin.check(self.name, self.scenario)

    def records(self, batch: range) -> Iterator[Splitter | Split]:
        """No stream names the learner, so all learners see the same rows."""
        population = self.population()
        seen = np.isin(population.names, self.scenario.features or population.names)
        levels = population.levels[seen]

        def shown(sample: Sample) -> Sample:
            return sample if seen.all() else sample._replace(x=sample.x[:, seen])

        design = self._design(population)
        profile = design.profile._replace(sample=shown(design.profile.sample))
        yield replace(design, points=shown(design.points), profile=profile)
        overall = design.points.mean
        if batch.start == 0:
            stream: tuple[object, ...] = (*self.stream, "infinite")
            rows = population.draw_without_noise(self.infinite_size, streams.generator(*stream))
            yield Split(SplitId(0, "infinite"), stream, levels, shown(rows), {}, overall)
        sizes: dict[TargetName, int] = {"training": self.train_size, "validation": self.validation_size}
        for replicate in batch:
            stream = (*self.stream, self.train_size, replicate)
            targets: dict[TargetName, Sample] = {}
            truth: dict[TargetName, np.ndarray] = {}
            for name, size in sizes.items():
                rows, truth[name] = population.draw(size, streams.generator(*stream, name))
                targets[name] = shown(rows)
            yield Split(SplitId(replicate), stream, levels, targets["training"], targets, overall, truth)

    def _design(self, population: "Population") -> Design:
        rows, weight, sets = population.points(self.train_size, streams.generator(*self.stream, "points"))
        mean_exposure = 1.0
        if (exposure := population.exposure(rows)) is not None:
            mean_exposure = float(np.sum(weight * exposure))
            weight = weight * exposure / mean_exposure
        points = Sample(rows.x, rows.mean, weight, blocks=np.arange(sets).repeat(len(weight) // sets))
        family, dispersion = population.family, population.dispersion(rows)
        noise = family.variance(points.mean, float(np.median(dispersion)))
        scale = float(np.hypot(np.sqrt(noise), points.y.std())) or 1.0
        residual = family.residual_error(points.y, dispersion)
        loss_scale = scale**2 if family.has_squared_loss else 1.0
        return Design(points, population.profile(), residual, scale, loss_scale, mean_exposure)
