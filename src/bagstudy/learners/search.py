"""The default search of a study of a table: trees of many sizes, single and in bags of several resamples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bagstudy.bagging import Bagging, Resample
from bagstudy.learners.learner import Fitter, Job, Learner
from bagstudy.learners.trees import ClassificationTree, RegressionTree
from bagstudy.sources.samples import Split
from bagstudy.sources.source import Source
from bagstudy.study.schema import BaggingSpec
from bagstudy.tree_settings import Settings

RESAMPLES = (Resample(False, 0.5), Resample(False, 0.2), Resample(False, 0.1))
SIZES = 12


def default_search(source: Source, spec: BaggingSpec) -> list[Job]:
    rows, family = source.shape.rows, source.family
    resamples = spec.bags.resamples if spec.resamples or spec.matched_g else RESAMPLES
    leaf = max(1, rows // 4000)
    splits = np.unique(np.geomspace(2 * leaf, max(4, rows // 4), SIZES).round()).astype(int).tolist()
    grid = [Settings(min_samples_split=split, min_samples_leaf=leaf) for split in reversed(splits)]
    if family.has_classes:
        bagging = Bagging(spec.trees, resamples[:1])
        return [
            Job(ClassificationTree(_name(each), family, each, in_search=True), bagging) for each in grid[1::3]
        ]
    return [Job(PruningSearch("trees", family, tuple(grid)), Bagging(spec.trees, resamples))]


def _name(settings: Settings) -> str:
    return f"tree[min_samples_split={settings.min_samples_split}]"


@dataclass(frozen=True)
class PruningSearch(Learner):
    """Trees that are grown once, and judged under each of these settings. The last gives the largest."""

    grid: tuple[Settings, ...]

    @cached_property
    def variants(self) -> list[Learner]:
        return [Pruning(_name(each), self.family, each, True, self.compiled) for each in self.grid]

    @property
    def compiled(self) -> Settings:
        return self.grid[-1].under(self.family)

    def fitter(self, split: Split, threads: int) -> Fitter:
        from bagstudy.learners.tree_fitter import PruningsFitter

        return PruningsFitter([each.under(self.family) for each in self.grid], split, threads)


@dataclass(frozen=True)
class Pruning(RegressionTree):
    """One size of a search. It is cut from the same trees, so that even their ties fall as in the search."""

    grown: Settings | None = None

    def fitter(self, split: Split, threads: int) -> Fitter:
        from bagstudy.learners.tree_fitter import PruningsFitter

        return PruningsFitter([self.compiled, self.grown or self.compiled], split, threads, only_first=True)
