"""Rough time, disk and memory of one learner's jobs, which set the batches and the cluster requests."""

import math
from collections.abc import Collection
from typing import NamedTuple

from bagstudy.job import GROUPS, Job, ladder
from bagstudy.pipeline.specs import TableSpec

MB = 2**20
PROCESS_MB = 500  # Python with numpy, numba, polars and scikit-learn
SLOW_MACHINE = 10  # time requests allow for a machine this much slower than the rates below
NODE_BYTES = 16


class Cost(NamedTuple):
    """`seconds` and `disk` are per replicate or fold."""

    job: Job
    rows: int  # in a training set, after merging identical ones
    judged: int  # rows that each model predicts
    features: int
    width: int  # the columns that an estimator sees
    points: int = 0

    @classmethod
    def simulated(cls, job: Job) -> "Cost":
        settings, size = job.problem.settings, job.problem.train_size
        features = list(settings["features"].values())
        counts = [
            len(f["levels"])
            if "levels" in f
            else f["integers"][1] - f["integers"][0] + 1
            if "integers" in f
            else math.inf
            for f in features
        ]
        cells = math.prod(counts)
        points = int(cells if cells <= 2**14 else 4096 if len(features) > 1 else min(max(1024, size), 2**14))
        distinct = 6 * cells if job.problem.family == "poisson" and cells <= 2**14 else math.inf
        rows, validation = (int(min(n, distinct)) for n in (size, settings["validation_size"]))
        width = sum(len(f.get("levels", [0])) for f in features)
        return cls(
            job, rows if job.own_tree else size, rows + validation + points, len(features), width, points
        )

    @property
    def _splits(self) -> int:
        return 1 if self.job.problem.simulated else 2

    @property
    def _members(self) -> int:
        return 1 + self.job.trees * len(self.job.resamples)

    @property
    def _leaves(self) -> float:
        limits = self.job.settings
        by_depth = 2.0 ** min(limits["max_depth"] or 60, 60)
        return max(
            1, min(by_depth, limits["max_leaf_nodes"] or math.inf, self.rows / limits["min_samples_leaf"])
        )

    @property
    def _member_bytes(self) -> float:
        return 2 * self._leaves * NODE_BYTES if self.job.own_tree else 8 * self.judged

    @property
    def seconds(self) -> float:
        drawn = 1 + self.job.trees * sum(way.fraction for way in self.job.resamples)
        if not self.job.own_tree:
            return self._splits * (
                self._members * (1e-3 + 8e-7 * self.judged) + drawn * self.rows * self.width * 3e-7
            )
        depth = 1 + math.log2(self._leaves)
        distinct = 1 + self.job.trees * sum(min(way.fraction, 0.8) for way in self.job.resamples)
        growing = distinct * self.rows * self.features * depth * 1.5e-9 + drawn * self.rows * 2e-9
        judging = (
            self._members
            * self.judged
            * (depth * 4e-10 + (0 if self.job.problem.family == "normal" else 4e-9))
        )
        return self._splits * (
            growing + judging + self.rows * self.features * 1e-7 + 1e-4 * (3 + len(self.job.resamples))
        )

    @property
    def disk(self) -> float:
        samples = 8 * (self.judged - self.points) * (self.features + 3) if self.job.problem.simulated else 0
        return samples + self._splits * self._members * self._member_bytes

    def minutes(self, units: int) -> int:
        """For any one step of a batch. An estimator's time cannot be known, so it gets more room."""
        rows = self.job.infinite_size
        once = rows * self.features * (2e-7 if self.job.own_tree else 2e-5)
        room = SLOW_MACHINE * (1 if self.job.own_tree else 5)
        return 2 + math.ceil(room * (units * self.seconds + once) / 60)

    def megabytes(self) -> int:
        """For any one step. Replicates pass through one at a time, so their number plays no part."""
        job = self.job
        rows = max(
            self.rows + self.judged, job.infinite_size if self.points >= 1024 or not job.own_tree else 0
        )
        width = min(self.width, 100 + self.features) if job.is_glm else self.width  # a wide GLM is sparse
        tables = rows * (24 * self.features + 60 if job.own_tree else 12 * width + 100)
        if not job.own_tree:  # an estimator gets a copy of the resample's rows
            tables += round(max((way.fraction for way in job.resamples), default=0) * self.rows * 20 * width)
        if job.is_glm:  # its Hessian
            tables += 32 * self.width**2
        members = 3 * job.trees * self._member_bytes + job.trees * self.rows / 4 + 4 * 8 * 2**20
        sums = 8 * self.points * (GROUPS * (4 + len(job.resamples)) + 1000)
        return PROCESS_MB + math.ceil((tables + members + 2 * sums) / MB)

    def summary_bytes(self) -> float:
        """What this learner adds to the memory of the step that summarises its study."""
        models = 4 + len(self.job.resamples)
        if self.job.problem.simulated:
            return 4096 * 10 * models * len(ladder(self.job.trees))
        return 40 * self.rows * models + 8000 * 40 * models * len(ladder(self.job.trees))


def summary_megabytes(costs: Collection[Cost]) -> int:
    """One learner's sums at a time, and all learners' estimates."""
    estimates = sum(cost.summary_bytes() for cost in costs)
    return max(cost.megabytes() for cost in costs) + math.ceil(estimates / MB)


def table_megabytes(spec: TableSpec) -> int:
    """The file as text, which is far larger than a compressed one, and then the columns in use."""
    text = spec.path.stat().st_size * (5 if spec.path.suffix.lower() in (".csv", ".tsv", ".txt") else 30)
    columns = 3 + len(spec.problem.settings["data"]["features"])
    return PROCESS_MB + math.ceil((text + 100 * spec.rows * columns) / MB)
