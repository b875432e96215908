"""A population whose features are drawn from the distributions that the study file gives."""

import math
from functools import cached_property

import numpy as np
import polars as pl

from bagstudy import streams
from bagstudy.errors import StudyError
from bagstudy.sources.design import MOST_CELLS, Profile
from bagstudy.sources.populations.features import MEDIAN, Group
from bagstudy.sources.populations.population import (
    PROFILE_POINTS,
    SETS,
    KnownRows,
    Population,
    Weighted,
    midpoints,
)
from bagstudy.sources.samples import Sample
from bagstudy.study import formulas
from bagstudy.study.scenarios import FeatureSpec, Scenario, combinations

Blocks = dict[Group, np.ndarray]  # each group's coded values: [row, feature]


class DesignedPopulation(Population):
    def __init__(self, name: str, scenario: Scenario, features: dict[str, FeatureSpec]) -> None:
        super().__init__(name, scenario)
        self.groups = [Group(*named) for named in features.items()]
        self.drawn = [group for group in self.groups if not group.spec.formula]
        self.dimensions = sum(len(group.names) for group in self.drawn)
        self.names = [name for group in self.groups for name in group.names]
        self.levels = np.array([len(group.levels) for group in self.groups for _ in group.names], np.int64)
        self.is_finite = combinations(features) <= MOST_CELLS

    @cached_property
    def cells(self) -> Weighted | None:  # type: ignore[override]
        if not self.is_finite:
            return None
        values, shares = zip(*(group.support() for group in self.drawn for _ in group.names), strict=True)
        index = _every_combination([len(each) for each in values])
        x = np.column_stack([each[i] for each, i in zip(values, index, strict=True)])
        probability = np.prod([each[i] for each, i in zip(shares, index, strict=True)], axis=0)
        x, probability = x[probability > 0], probability[probability > 0]
        return Weighted(self._completed(self._cut(x)), probability / probability.sum())

    def rows(self, size: int, rng: np.random.Generator) -> KnownRows:
        return self._at(rng.random((size, self.dimensions)))

    def points(self, train_size: int, rng: np.random.Generator) -> Weighted:
        if self.cells:
            return self.cells
        if self.dimensions == 1 and self.drawn[0].spec.uniform and train_size <= MOST_CELLS:
            return Weighted.equally(self._at(midpoints(max(1024, train_size))[:, None]))
        count = 512 if self.dimensions > 1 else MOST_CELLS // SETS
        return Weighted.equally(
            self._at(np.concatenate([self._sobol(count, rng) for _ in range(SETS)])), SETS
        )

    def whole(self) -> Weighted:
        count = 2 ** min(16, 24 - self.dimensions.bit_length())
        return self.cells or Weighted.equally(self._at(self._sobol(count, streams.generator("whole"))))

    def profile(self) -> Profile:
        """Along the drawn feature that moves the true mean most."""
        places = [(group, j) for group in self.drawn for j in range(len(group.names))][:100]
        (group, j), line = max(
            ((place, self._along(*place)) for place in places), key=lambda pair: np.ptp(pair[1].mean)
        )
        name, frame = group.names[j], self._frame(self._cut(line.x, self.groups))
        held = {each.name: each[0] for each in frame if each.name != name and each.n_unique() == 1}
        moving = [other for other in frame.columns if other != name and other not in held]
        return Profile(
            name, frame[name].to_list(), bool(group.levels), held, Sample(line.x, line.mean), moving
        )

    def check(self) -> None:
        """Try the formulas on many rows, the ends of each range among them."""
        levels = {name: list(map(str, g.levels)) for g in self.groups for name in g.names if g.levels}
        for group in (group for group in self.groups if group.spec.formula):
            formulas.check_levels(str(group.spec.formula), levels, f"{group.key}.formula")
        for key, formula in self.scenario.formulas.items():
            formulas.check_levels(formula, levels, f"{self.key}.{key}")
        u = streams.generator("check").random((max(64, 2**16 // self.dimensions), self.dimensions))
        self.refuse_idle(self.cells.rows if self.cells else self._at(np.vstack([u, abs(u.round() - 1e-9)])))

    def _sobol(self, count: int, rng: np.random.Generator) -> np.ndarray:
        from scipy.stats import qmc  # slow to import

        return qmc.Sobol(self.dimensions, rng=rng).random(count)

    def _along(self, group: Group, feature: int) -> KnownRows:
        block = group.along(feature, midpoints(PROFILE_POINTS))
        centre = {each: each.at(np.full((len(block), len(each.names)), MEDIAN)) for each in self.drawn}
        return self._completed(centre | {group: block})

    def _at(self, u: np.ndarray) -> KnownRows:
        """The rows that points of the unit cube stand for."""
        return self._completed({group: group.at(part) for group, part in self._cut(u).items()})

    def _cut(self, columns: np.ndarray, groups: list[Group] | None = None) -> Blocks:
        ends = np.cumsum([len(group.names) for group in groups or self.drawn])
        return dict(zip(groups or self.drawn, np.split(columns, ends[:-1], axis=1), strict=True))

    def _frame(self, blocks: Blocks) -> pl.DataFrame:
        return pl.DataFrame([column for group, block in blocks.items() for column in group.decoded(block)])

    def _completed(self, blocks: Blocks) -> KnownRows:
        """From the drawn features to all of them, and to the truth."""
        frame = self._frame(blocks)
        for group in self.groups:
            if formula := group.spec.formula:
                values = formulas.numbers(formula, frame, key := f"{group.key}.formula")
                if not np.isfinite(values).all():
                    row = int(np.isfinite(values).argmin())
                    raise StudyError(
                        f"{key}: it gives {values[row]:g}{_place(formula, frame, row)}, and must be finite."
                    )
                blocks[group] = values[:, None].repeat(len(group.names), axis=1)
                frame = frame.with_columns(group.decoded(blocks[group]))
        given = self.scenario.formulas
        truth = {key: formulas.numbers(formula, frame, f"{self.key}.{key}") for key, formula in given.items()}
        rows = KnownRows(np.hstack([blocks[group] for group in self.groups]), truth)
        self.refuse_invalid(rows, lambda key, row: _place(given[key], frame, row))
        return rows


def _place(formula: str, frame: pl.DataFrame, row: int) -> str:
    values = [f"{name} = {frame[row, name]!r}" for name in dict.fromkeys(formulas.columns(formula, ""))]
    return f" at {', '.join(values)}" if values else ""


def _every_combination(counts: list[int]) -> list[np.ndarray]:
    """Per feature, the index of its value in each row. The last feature changes fastest."""
    rows = np.arange(math.prod(counts))
    return [rows // math.prod(counts[j + 1 :]) % count for j, count in enumerate(counts)]
