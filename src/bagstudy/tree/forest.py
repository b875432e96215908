"""Fitted trees as a few flat arrays, and as records that people can read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline
from bagstudy.tree.thresholds import without_tolerance

# A node's test is its feature, shifted left by FLAG_BITS, and these flags.
MISSING_RIGHT, CATEGORY, FLAG_BITS = 1, 2, 2


class Forest(NamedTuple):
    """Tree b has the nodes from starts[b] to starts[b + 1], root first, children after their parent."""

    starts: NDArray[np.int64]
    child: NDArray[np.uint32]  # within the tree: the left child, followed by the right; 0 in a leaf
    test: NDArray[np.uint32]
    number: NDArray[np.float64]  # a leaf's prediction, a threshold, or a category split's row of `subsets`
    subsets: NDArray[np.uint8]  # a bit per level: does it go right? The last bit is for unseen levels
    levels: NDArray[np.int64]  # per feature: 0 if numeric

    @property
    def trees(self) -> int:
        return len(self.starts) - 1

    def member(self, index: int) -> "Forest":
        """One of the trees, as a forest that shares these arrays."""
        if not -self.trees <= index < self.trees:
            raise IndexError(f"there is no tree {index} in a forest of {self.trees}")
        start, stop = self.starts[index % self.trees :][:2]
        own = slice(start, stop)
        starts = np.array([0, stop - start])
        return Forest(starts, self.child[own], self.test[own], self.number[own], self.subsets, self.levels)

    def tree_of_nodes(self) -> NDArray[np.int64]:
        """Per node: its tree."""
        return np.repeat(np.arange(self.trees), np.diff(self.starts))

    def numbered(self) -> "Forest":
        """These trees, with each leaf predicting its own index within its tree."""
        index = np.arange(len(self.child)) - self.starts[self.tree_of_nodes()]
        return self._replace(number=np.where(self.child, self.number, index))


class Node(NamedTuple):
    """A leaf has only a value. A split has a threshold (left if x ≤ it) or the levels that go left."""

    value: float | None = None
    left: int | None = None
    right: int | None = None
    feature: int | None = None
    threshold: float | None = None  # infinite if the split only separates missing values from the rest
    left_levels: tuple[int, ...] | None = None
    missing_left: bool | None = None
    unseen_left: bool | None = None


@inline
def has_bit(subset: NDArray[np.uint8], level: int) -> int:
    return (subset[np.uint64(level >> 3)] >> (level & 7)) & 1


def nodes(forest: Forest, index: int = 0) -> list[Node]:
    """The nodes of one tree, root first. `left` and `right` are indices into this list."""
    member = forest.member(index)
    return [_node(member, at) for at in range(len(member.child))]


def _node(forest: Forest, at: int) -> Node:
    child, test, number = int(forest.child[at]), int(forest.test[at]), float(forest.number[at])
    if not child:
        return Node(value=number)
    feature = test >> FLAG_BITS
    split = Node(left=child, right=child + 1, feature=feature, missing_left=not test & MISSING_RIGHT)
    if not test & CATEGORY:
        return split._replace(threshold=without_tolerance(number))
    right = np.unpackbits(forest.subsets[int(number)], bitorder="little")
    left_levels = np.flatnonzero(right[: forest.levels[feature]] == 0)
    return split._replace(left_levels=tuple(left_levels.tolist()), unseen_left=not right[-1])


def join(parts: list[Forest]) -> Forest:
    """One forest with the trees of all the parts, in arrays of its own."""
    if len(parts) == 1:
        return Forest._make(array.copy() for array in parts[0])
    starts, numbers, subsets = [np.zeros(1, np.int64)], [], 0
    for part in parts:
        starts.append(part.starts[1:] + starts[-1][-1])
        numbers.append(
            np.where(part.test & CATEGORY, part.number + subsets, part.number) if subsets else part.number
        )
        subsets += len(part.subsets)
    return Forest(
        starts=np.concatenate(starts),
        child=np.concatenate([part.child for part in parts]),
        test=np.concatenate([part.test for part in parts]),
        number=np.concatenate(numbers),
        subsets=np.concatenate([part.subsets for part in parts]),
        levels=parts[0].levels,
    )
