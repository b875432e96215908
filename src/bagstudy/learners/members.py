"""Fitted members of a bag, and the rows that they are asked to predict."""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from bagstudy import tree
from bagstudy.bagging import Resample
from bagstudy.sources.samples import Sample, Split, SplitId, TargetName


class Chunk:
    """Some rows of a target, few enough that all members' predictions for them fit in the cache."""

    def __init__(self, target: TargetName, sample: Sample, rows: slice) -> None:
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
        return _from_bytes, tuple((array.tobytes(), array.dtype.char, array.shape) for array in self.forest)


def _from_bytes(*arrays: tuple[bytes, str, tuple[int, ...]]) -> Trees:
    return Trees(tree.Forest._make(np.ndarray(shape, kind, content) for content, kind, shape in arrays))


class StoredPredictions(NamedTuple):
    """Members that are kept as their predictions, whose size is known beforehand whatever the estimator."""

    by_target: dict[TargetName, np.ndarray]
    nodes: list[tree.Node] | None = None  # where the one member is a tree

    @classmethod
    def of(cls, split: Split, predicted: np.ndarray, nodes: list[tree.Node] | None = None) -> Self:
        """From [member, row] predictions for the rows of all the split's targets, one after another."""
        cuts = np.cumsum([len(sample.y) for sample in split.targets.values()])[:-1]
        return cls(dict(zip(split.targets, np.split(predicted, cuts, axis=1), strict=True)), nodes)

    def predict(self, chunk: Chunk) -> np.ndarray:
        return self.by_target[chunk.target][:, chunk.rows].copy()


class Constant(NamedTuple):
    value: float
    nodes: None = None

    def predict(self, chunk: Chunk) -> np.ndarray:
        return np.full((1, len(chunk.y)), self.value)


class PrunedTrees(NamedTuple):
    """Trees that were grown once, with all their prunings."""

    prunings: tree.Prunings

    def predict_stages(self, chunk: Chunk, stages: list[int]) -> np.ndarray:
        """[stage, pruning, row]: the means of so many trees."""
        return tree.predict_prunings(self.prunings, chunk.points, stages)

    def voting(self) -> "PrunedTrees":
        """For two classes: each leaf predicts the class of its majority, and not the share of class 1."""
        return PrunedTrees(self.prunings._replace(values=(self.prunings.values > 0.5).astype(float)))


class Failure(NamedTuple):
    """In place of a built-in rival that could not be fitted."""

    reason: str


Plain = Trees | StoredPredictions | Constant  # each member has one prediction for each row
Members = Plain | PrunedTrees | Failure


class Fit(NamedTuple):
    """A record of a fitting step: the members of one bag, or without a resample the single model."""

    split: SplitId
    resample: Resample | None
    members: Members
