"""Fitted members of a bag, and the rows that they are asked to predict."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bagstudy import tree
from bagstudy.job import Job
from bagstudy.sources.samples import Sample, Split

PREDICTIONS_AT_ONCE = 2**20
FLOOR = 1e-3  # of the overall mean; stands in for a prediction at which the deviance would be infinite


class Chunk:
    """Some rows of a target, few enough that all members' predictions for them fit in the cache."""

    def __init__(self, target: str, sample: Sample, rows: slice) -> None:
        self.target, self.rows = target, rows
        part = sample.take(rows)
        self.x, self.y, self.weight = part.x, part.y, part.weight
        self.blocks = np.zeros(len(self.y), dtype=np.int64) if part.blocks is None else part.blocks

    @cached_property
    def points(self) -> tree.Points:
        return tree.points(self.x)


class Trees(NamedTuple):
    forest: tree.Forest

    def predict(self, chunk: Chunk) -> np.ndarray:
        return tree.predict_each(self.forest, chunk.points)

    @property
    def nodes(self) -> list[tree.Node]:
        return tree.nodes(self.forest)

    def __reduce__(self) -> tuple[Any, ...]:
        """As plain bytes: pickling an array costs more than a bag of stumps' share of the work."""
        return _thawed, tuple((array.tobytes(), array.dtype.char, array.shape) for array in self.forest)


def _thawed(*arrays: tuple[bytes, str, tuple[int, ...]]) -> Trees:
    return Trees(tree.Forest._make(np.ndarray(shape, kind, content) for content, kind, shape in arrays))


class Predictions(NamedTuple):
    """Members that are kept as their predictions, whose size is known beforehand whatever the estimator."""

    by_target: dict[str, np.ndarray]
    nodes: list[tree.Node] | None = None  # where the one member is a tree

    def predict(self, chunk: Chunk) -> np.ndarray:
        return self.by_target[chunk.target][:, chunk.rows].copy()


class Constant(NamedTuple):
    value: float
    nodes: None = None

    def predict(self, chunk: Chunk) -> np.ndarray:
        return np.full((1, len(chunk.y)), self.value)


Members = Trees | Predictions | Constant


class Target:
    """A named set of rows, laid out once for all the models that are judged on it."""

    def __init__(self, job: Job, split: Split, name: str) -> None:
        self.sample = split.targets[name]
        self.family = job.problem.family
        self.blocks = 1 if self.sample.blocks is None else int(self.sample.blocks[-1]) + 1
        self.floor = FLOOR * split.overall_mean if self.family in ("poisson", "gamma") else None
        step = 256 * max(1, PREDICTIONS_AT_ONCE // job.trees // 256)
        self.chunks = [
            Chunk(name, self.sample, slice(i, i + step)) for i in range(0, len(self.sample.y), step)
        ]

    def predictions(self, members: Members, raw: bool = False) -> Iterator[tuple[Chunk, np.ndarray]]:
        """Each chunk with its [members, rows] predictions, kept above zero unless `raw`."""
        for chunk in self.chunks:
            predicted = members.predict(chunk)
            if self.floor is not None and not raw and predicted.min() <= 0:
                predicted[predicted <= 0] = self.floor
            yield chunk, predicted

    def floored(self, predicted: np.ndarray) -> float:
        """How many rows an average member predicts at the floor."""
        return 0.0 if self.floor is None else np.count_nonzero(predicted == self.floor) / len(predicted)
