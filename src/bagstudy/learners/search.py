"""The default search of a study of a table: trees of many sizes, single and in bags of several resamples."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from bagstudy.bagging import NO_BAGS, Bagging, Resample
from bagstudy.learners.learner import Fitter, Job, Learner
from bagstudy.learners.trees import ClassificationTree, RegressionTree
from bagstudy.sources.samples import Split
from bagstudy.sources.source import Source
from bagstudy.study.schema import BaggingSpec
from bagstudy.tree_settings import Settings

LARGE_BAG = 250  # trees, to which the chosen bag is grown before it is judged
FRACTIONS = (0.5, 0.2, 0.1)  # without replacement; 0.5 acts like the ordinary bootstrap, and is quicker
SMALL_TABLE = 10_000  # rows, up to which a larger resample is tried too


def default_search(source: Source, spec: BaggingSpec) -> list[Job]:
    """Bags do best with small leaves and a limit on the nodes that are split. A single tree also gets
    cost-complexity pruning, with larger leaves. All sizes are shares of the table's rows.
    """
    rows, family = source.shape.rows, source.family
    fractions = (0.8,) * (rows <= SMALL_TABLE) + FRACTIONS
    resamples = tuple(Resample(False, share) for share in fractions if share * source.fewest_units > 1)
    bagging = spec.bags if spec.resamples or spec.matched_g else Bagging(spec.trees, resamples)
    splits = dict.fromkeys(int(float(f"{size:.2g}")) for size in _falling(rows / 2, max(2, rows / 2000), 1.7))
    grid = [Settings(min_samples_split=split, min_samples_leaf=max(1, rows // 8000)) for split in splits]
    if family.has_classes:  # scikit-learn's trees must be grown afresh for each size
        bagging = (
            bagging if spec.resamples or spec.matched_g else Bagging(spec.trees, (Resample(False, 0.5),))
        )
        return [Job(ClassificationTree(_name(each), family, each, True), bagging) for each in grid[::-4]]
    large = 0 if "trees" in spec.model_fields_set else LARGE_BAG
    jobs = [Job(PruningSearch("trees", family, tuple(grid), large), bagging)]
    for leaf in dict.fromkeys(max(1, rows // leaves) for leaves in (30, 150)):
        prices = [1, *(float(f"{cp:.2g}") for cp in _falling(0.1, min(0.1, 1 / rows), 2))]
        pruned = tuple(Settings(min_samples_leaf=leaf, cp=cp) for cp in prices)
        jobs.append(Job(PruningSearch(f"pruned trees with leaves of {leaf}", family, pruned), NO_BAGS))
    return jobs


def _falling(start: float, end: float, factor: float) -> Iterator[float]:
    while start > end * factor**0.5:
        yield start
        start /= factor
    yield end


def _name(settings: Settings) -> str:
    if settings.cp:
        return f"pruned[min_samples_leaf={settings.min_samples_leaf},cp={settings.cp:g}]"
    return f"tree[min_samples_split={settings.min_samples_split}]"


@dataclass(frozen=True)
class PruningSearch(Learner):
    """Trees that are grown once, and judged under each of these settings. The last gives the largest."""

    grid: tuple[Settings, ...]
    large_bag: int = 0  # the trees to which its chosen bag is grown, if the study file names no number

    @cached_property
    def variants(self) -> list[Learner]:
        return [RegressionTree(_name(each), self.family, each, True) for each in self.grid]

    @property
    def compiled(self) -> Settings:
        return replace(self.grid[-1], family=self.family.name)

    def fitter(self, split: Split, threads: int) -> Fitter:
        from bagstudy.learners.tree_fitter import PruningsFitter

        return PruningsFitter([replace(each, family=self.family.name) for each in self.grid], split, threads)
