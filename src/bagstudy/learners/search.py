"""The default search of a study of a table: trees of many sizes, single and in bags of several resamples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bagstudy.bagging import NO_BAGS, Bagging, Resample
from bagstudy.learners.learner import Fitter, Job, Learner
from bagstudy.learners.trees import ClassificationTree, RegressionTree
from bagstudy.sources.samples import Split
from bagstudy.sources.source import Source
from bagstudy.study.schema import BaggingSpec
from bagstudy.tree_settings import Settings

LARGE_BAG = 250  # trees, to which the chosen bag is grown before it is judged
FRACTIONS = (0.5, 0.25, 0.1)  # without replacement; 0.5 acts like the ordinary bootstrap, and is quicker
SIZES = 14
DEPTHS = range(9)


def default_search(source: Source, spec: BaggingSpec) -> list[Job]:
    """Bags do best with small leaves, cut back by the size of their nodes. A single tree needs more
    restraint, so it also gets larger leaves, and is cut back by depth and by cost-complexity too.
    """
    rows, family, is_given = source.shape.rows, source.family, spec.resamples or spec.matched_g
    small, large = (max(family.smallest_leaf, round(leaf)) for leaf in (rows**0.5 / 22, rows / 80))
    fractions = [share for share in FRACTIONS if share * source.fewest_units > 1][
        : 1 if source.has_many_classes else None
    ]
    bagging = (
        spec.bags if is_given else Bagging(spec.trees, tuple(Resample(False, share) for share in fractions))
    )
    if source.has_many_classes:  # scikit-learn's trees must be grown afresh for each size
        return [
            Job(ClassificationTree(_name(each), family, each, True), bagging)
            for each in _by_node_size(rows, small)[::-4]
        ]
    trees = 0 if "trees" in spec.model_fields_set else LARGE_BAG
    jobs = [Job(PruningSearch("bags", family, tuple(_by_node_size(rows, small)), trees), bagging)]
    for leaf in dict.fromkeys([small, large]):
        prices = np.geomspace(0.05, min(0.05, 1 / rows), SIZES)
        grid = [
            Settings(min_samples_leaf=leaf, max_depth=depth) for depth in DEPTHS if depth or leaf == small
        ]
        grid += [Settings(min_samples_leaf=leaf, cp=cp) for cp in dict.fromkeys(map(_rounded, prices))]
        grid += _by_node_size(rows, leaf) * (leaf != small)
        jobs.append(Job(PruningSearch(f"single trees with leaves of {leaf}", family, tuple(grid)), NO_BAGS))
    return jobs


def _by_node_size(rows: int, leaf: int) -> list[Settings]:
    sizes = np.geomspace(max(rows / 2, 2 * leaf), 2 * leaf, SIZES)
    splits = dict.fromkeys(max(2, int(_rounded(size))) for size in sizes)
    return [Settings(min_samples_split=split, min_samples_leaf=leaf) for split in splits]


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def cut_by(settings: Settings) -> str:
    """The one key by which the search has cut a tree back."""
    return "cp" if settings.cp else "min_samples_split" if settings.max_depth is None else "max_depth"


def _name(settings: Settings) -> str:
    key = cut_by(settings)
    return f"tree[min_samples_leaf={settings.min_samples_leaf},{key}={getattr(settings, key):.10g}]"


@dataclass(frozen=True)
class PruningSearch(Learner):
    """Trees that are grown once, and judged under each of these settings. The last gives the largest."""

    grid: tuple[Settings, ...]
    large_bag: int = 0  # the trees to which its chosen bag is grown, if the study file names no number

    @cached_property
    def variants(self) -> list[Learner]:
        return [RegressionTree(_name(each), self.family, each, True) for each in self.grid]

    @cached_property
    def _settings(self) -> list[Settings]:
        return [each.compiled for each in self.variants if each.compiled]

    @property
    def compiled(self) -> Settings:
        return self._settings[-1]

    def fitter(self, split: Split, threads: int) -> Fitter:
        from bagstudy.learners.tree_fitter import PruningsFitter

        return PruningsFitter(self._settings, split, threads)
