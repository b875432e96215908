"""Rough time, disk and memory of one learner's jobs, which set the batches and the cluster requests."""

import math
from collections.abc import Collection
from typing import NamedTuple

from bagstudy.bagging import Bagging, bag_sizes
from bagstudy.evaluation.totals import GROUPS
from bagstudy.learners.learner import Job
from bagstudy.learners.search import PruningSearch
from bagstudy.sources.source import Shape
from bagstudy.study import limits
from bagstudy.tree_settings import Settings

MB = 2**20
PROCESS_MB = 500  # Python with numpy, numba, polars and scikit-learn
SLOW_MACHINE = 10  # time requests allow for a machine this much slower than the rates below
NODE_BYTES = 16


class Cost(NamedTuple):
    """`seconds` and `disk` are per replicate or fold."""

    job: Job
    shape: Shape

    @property
    def _rows(self) -> int:
        """The compiled tree merges identical rows, unless it must deal them into folds."""
        tree = self.job.learner.compiled
        return self.shape.distinct_rows if tree and not tree.is_cross_validated else self.shape.rows

    @property
    def members(self) -> int:
        return 1 + self.job.bagging.trees * len(self.job.bagging.resamples)

    def _leaves(self, tree: Settings) -> float:
        by_depth = 2.0 ** min(tree.max_depth or 60, 60)
        return max(1, min(by_depth, tree.max_leaf_nodes or math.inf, self._rows / tree.min_samples_leaf))

    @property
    def _member_bytes(self) -> float:
        tree = self.job.learner.compiled
        return 2 * self._leaves(tree) * NODE_BYTES if tree else 8 * self.shape.judged

    @property
    def seconds(self) -> float:
        (learner, (trees, resamples)), shape, rows = self.job, self.shape, self._rows
        drawn = 1 + trees * sum(resample.fraction for resample in resamples)
        if not learner.compiled:
            return self.members * (1e-3 + 8e-7 * shape.judged) + drawn * rows * shape.width * 3e-7
        depth = 1 + math.log2(self._leaves(learner.compiled))
        distinct = 1 + trees * sum(min(resample.fraction, 0.8) for resample in resamples)
        growing = distinct * rows * shape.features * depth * 1.5e-9 + drawn * rows * 2e-9
        growing *= 15 if learner.compiled.is_cross_validated else 1
        judging = self.members * shape.judged * (depth * 4e-10 + 4e-9 * (not learner.family.has_squared_loss))
        return growing + judging + rows * shape.features * 1e-7 + 1e-4 * (3 + len(resamples))

    @property
    def disk(self) -> float:
        return 8 * self.shape.stored * (self.shape.features + 3) + self.members * self._member_bytes

    @property
    def _infinite_seconds(self) -> float:
        return self.shape.infinite_rows * self.shape.features * (2e-7 if self.job.learner.compiled else 2e-5)

    def seconds_of(self, units: range) -> float:
        """The very large sample behind estimation bias goes with the first replicate."""
        return len(units) * self.seconds + self._infinite_seconds * (units.start == 0)

    def disk_of(self, units: range) -> float:
        infinite = 8 * self.shape.infinite_rows * (self.shape.features + 3)
        return len(units) * self.disk + infinite * (units.start == 0)

    def most_seconds(self, units: int) -> float:
        """For any one step of a batch. An estimator's time cannot be known, so it gets more room."""
        return SLOW_MACHINE * (1 if self.job.learner.compiled else 5) * self.seconds_of(range(units))

    def minutes(self, units: int) -> int:
        return minutes(self.most_seconds(units))

    def megabytes(self) -> int:
        """For any one step. Replicates pass through one at a time, so their number plays no part."""
        (learner, (trees, resamples)), shape = self.job, self.shape
        merges = learner.compiled and shape.points < 1024  # then the infinite sample has few distinct rows
        rows = max(self._rows + shape.judged, 0 if merges else shape.infinite_rows)
        if learner.compiled:
            tables = rows * (24 * shape.features + 60.0)
            if learner.compiled.is_cross_validated:  # each node's savings at every cp of the grid
                tables += 1100 * max(self._rows, shape.infinite_rows) / learner.compiled.min_samples_leaf
        elif learner.is_rival:  # a wide one is sparse, but has a dense Hessian
            tables = rows * (12 * min(shape.width, 100 + shape.features) + 100) + 32 * shape.width**2
        else:  # an estimator gets a copy of the resample's rows
            largest = max((resample.fraction for resample in resamples), default=1)
            tables = rows * (12 * shape.width + 100) + largest * self._rows * 20 * shape.width
        members = 3 * trees * self._member_bytes + trees * self._rows / 4 + 4 * 8 * 2**20
        sums = 8 * shape.points * (GROUPS * (4 + len(resamples)) + 1000)
        return PROCESS_MB + math.ceil((tables + members + 2 * sums) / MB)

    def summary_bytes(self) -> float:
        """What this learner adds to the memory of the step that summarises its study."""
        models, stages = 4 + len(self.job.bagging.resamples), len(bag_sizes(self.job.bagging.trees))
        return models * (40_960 * stages if self.shape.points else 40 * self._rows + 320_000 * stages)


def minutes(most_seconds: float) -> int:
    """To ask of a cluster."""
    return 2 + math.ceil(most_seconds / 60)


def summary_megabytes(costs: Collection[Cost]) -> int:
    """One learner's sums at a time, and all learners' estimates."""
    estimates = sum(cost.summary_bytes() for cost in costs)
    return max(cost.megabytes() for cost in costs) + math.ceil(estimates / MB)


def refit_minutes(costs: Collection[Cost], folds: int) -> int:
    """The summary of a table fits its chosen bag again, and a search's with more trees."""

    def large(job: Job) -> Job:
        trees = job.learner.large_bag if isinstance(job.learner, PruningSearch) else 0
        return job._replace(bagging=job.bagging._replace(trees=trees or job.bagging.trees))

    return max(cost._replace(job=large(cost.job)).minutes(folds) for cost in costs)


def model_megabytes(costs: Collection[Cost]) -> int:
    """The trees are held as they are fitted, once joined, and twice while they become a file."""
    return max(cost.megabytes() for cost in costs) + math.ceil(4 * limits.MODEL_BYTES / MB)


def model_minutes(costs: Collection[Cost]) -> int:
    """For the most trees that a model can have, of the slowest learner."""
    bagging = Bagging(limits.MODEL_TREES, ())
    largest = (
        cost._replace(job=cost.job._replace(bagging=bagging._replace(resamples=(resample,))))
        for cost in costs
        for resample in cost.job.bagging.resamples
        if cost.job.learner.compiled
    )
    return max((cost.minutes(1) for cost in largest), default=2)


def table_megabytes(shape: Shape) -> int:
    return PROCESS_MB + math.ceil(shape.rows * (8 * shape.features + 200) / MB)
