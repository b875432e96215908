"""Run trees on sets of points, so that one vector instruction takes hundreds of points through a split.

`grading.py` gives the set of the points that each split would send right. A tree starts with all the points
in its slot 0. Split k takes those that go right out of its node's slot, and puts them into slot k. In the end
each slot is a leaf, and the binary digits of each point's slot are read off the sets.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, kernel, step
from bagstudy.tree import grading, point_sets
from bagstudy.tree.forest import CATEGORY, FLAG_BITS, MISSING_RIGHT, Forest, has_bit
from bagstudy.tree.intrinsics import aligned_zeros, integer
from bagstudy.tree.matrix import Matrix
from bagstudy.tree.point_sets import POINTS, PointSet, load, store
from bagstudy.tree.tree_size import TreeSize

GROUP_NODES = 2**15  # trees are taken in groups of about this size, whose sets stay in the cache
DIGITS = 16  # of a slot's number
SLOT = np.dtype(
    [
        ("leaf", "f8"),
        ("source", "u4"),  # the slot from which it is split off
        ("right", "u4"),  # the set that goes right, or a category's first set
        ("missing", "u4"),  # the set of missing values if they go right, and otherwise the empty set
        ("levels", "u2"),  # a category's, or 0
        ("subset", "u4"),  # a category's row of `Forest.subsets`
    ],
    align=True,
)


class TreeGroup(NamedTuple):
    """The trees from `first` up to `last`."""

    first: int
    last: int
    splits: NDArray[np.int64]  # their nodes, by ascending threshold
    places: NDArray[np.uint32]  # per node: the set that goes right, and its slot
    slots: NDArray  # tree after tree


class Block(NamedTuple):
    slots: NDArray[np.uint64]  # a set for each slot of one tree
    digits: NDArray[np.uint64]  # for each binary digit, the points whose slot has it
    at: NDArray[np.uint16]  # per point: its slot


def nanoseconds(forest: Forest, size: TreeSize, x: Matrix, points: int) -> float:
    if size.nodes > GROUP_NODES:
        return math.inf
    splits, groups = (len(forest.child) - forest.trees) // 2, len(forest.child) // GROUP_NODES + 1
    graded = groups * (30_000 + 2 * points * min(x.columns, splits))
    per_block = 200 * forest.trees + 3 * splits + 4 * forest.subsets.size
    return graded + 40 * splits + math.ceil(points / POINTS) * per_block


def run(forest: Forest, size: TreeSize, x: Matrix, first: int, last: int, out: NDArray) -> None:
    """Fill out[:, first:last]. No tree may have more than `GROUP_NODES`."""
    held = point_sets.empty_sets(size.nodes // 2 + 2)  # one per leaf, and one to pair with an odd last leaf
    block = Block(held, point_sets.empty_sets(DIGITS), aligned_zeros((POINTS,), np.uint16))
    groups = -(-forest.trees // (GROUP_NODES // size.nodes))
    for a, b in pairwise(forest.trees * group // groups for group in range(groups + 1)):
        start, stop = forest.starts[a], forest.starts[b]
        splits = np.flatnonzero(forest.child[start:stop] != 0) + start
        counts = np.bincount(forest.test[splits] >> FLAG_BITS, minlength=x.columns)
        places, slots = np.empty((stop - start, 2), np.uint32), np.empty(len(splits) + b - a, SLOT)
        trees = TreeGroup(a, b, splits[forest.number[splits].argsort()], places, slots)
        grades = grading.empty_grades(forest.levels, counts, last - first)
        _run(forest, trees, grades, x, first, last, block, out)


@kernel
def _run(
    forest: Forest,
    group: TreeGroup,
    grades: grading.Grades,
    x: Matrix,
    first: int,
    last: int,
    block: Block,
    out: NDArray,
) -> None:
    _fill_slots(forest, group, grades)
    for start in range(first, last, POINTS):
        size, done, at = min(POINTS, last - start), 0, block.at
        grading.grade(grades, forest.levels, x, start, size)
        for tree in range(group.first, group.last):
            slots = group.slots[done : done + (forest.starts[tree + 1] - forest.starts[tree] + 1) // 2]
            done += len(slots)
            _split_all(slots, forest.subsets, grades.sets, block.slots)
            _read_slots(block, len(slots))
            target = out[min(tree, len(out) - 1), start : start + size]
            if tree < len(out):
                for point in range(size):
                    target[point] = slots[at[point]]["leaf"]
            else:
                for point in range(size):
                    target[point] += slots[at[point]]["leaf"]


@step
def _fill_slots(forest: Forest, group: TreeGroup, grades: grading.Grades) -> None:
    """Give `grades` the trees' thresholds, and describe each split and each leaf in its slot."""
    offset, places, done = forest.starts[group.first], group.places, 0
    for node in group.splits:
        test = forest.test[node]
        if not test & CATEGORY:
            places[node - offset, 0] = grading.add_threshold(grades, test >> FLAG_BITS, forest.number[node])
    grading.lay_buckets(grades, forest.levels)
    for tree in range(group.first, group.last):
        root, slots, size = forest.starts[tree], group.slots[done:], 1
        places[root - offset, 1] = 0
        for node in range(root, forest.starts[tree + 1]):
            own, test, left = places[node - offset], forest.test[node], root + forest.child[node] - offset
            if not forest.child[node]:
                slots[own[1]]["leaf"] = forest.number[node]
                continue
            slot, scale = slots[size], grades.scales[test >> FLAG_BITS]
            slot["source"], slot["missing"] = own[1], scale["missing"] * (test & MISSING_RIGHT)
            slot["right"] = scale["first"] if test & CATEGORY else integer(own[0])
            slot["subset"] = int(forest.number[node]) if test & CATEGORY else 0
            slot["levels"] = forest.levels[test >> FLAG_BITS]
            places[left, 1], places[left + 1, 1] = own[1], size
            size += 1
        done += size


@inline
def _split_all(slots: NDArray, subsets: NDArray, sets: NDArray, held: NDArray) -> None:
    store(held, 0, point_sets.all_if(True))
    for k in range(1, len(slots)):
        slot = slots[np.uint64(k)]
        right = (
            _levels_right(slot, subsets[slot["subset"]], sets)
            if slot["levels"]
            else load(sets, slot["right"])
        )
        points = load(held, slot["source"])
        moved = points & (right | load(sets, slot["missing"]))
        store(held, slot["source"], points ^ moved)
        store(held, k, moved)


@inline
def _levels_right(slot: np.void, subset: NDArray, sets: NDArray) -> PointSet:
    first, levels = integer(slot["right"]), integer(slot["levels"])
    right = load(sets, first + levels) & point_sets.all_if(has_bit(subset, 8 * len(subset) - 1) != 0)
    for level in range(levels):
        right = right | load(sets, first + level) & point_sets.all_if(has_bit(subset, level) != 0)
    return right


@inline
def _read_slots(block: Block, slots: int) -> None:
    """The last digit is set in the odd slots. Joining each pair of slots then drops that digit."""
    held, digits, none = block.slots, 0, point_sets.all_if(False)
    while slots > 1:
        store(held, slots, none)
        slots, digit = (slots + 1) >> 1, none
        for pair in range(slots):
            odd = load(held, 2 * pair + 1)
            digit = digit | odd
            store(held, pair, load(held, 2 * pair) | odd)
        store(block.digits, digits, digit)
        digits += 1
    for point in range(POINTS):
        block.at[point] = 0
    for at in range(digits - 1, -1, -1):
        for word in range(point_sets.WORDS):
            point_sets.append_digits(block.at, word, block.digits[np.uint64(at), word])
