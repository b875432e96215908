"""Let each tree choose its own `cp`, by CART's ten-fold cross-validation within its resample.

The tree is grown once without each fold, and pruned at every cp of a fine grid. The fold's rows judge those
prunings. The tree of the whole resample stays the same over a run of neighbouring cps, and is judged at the
middle of that run, which is the geometric mean of its ends. The lowest held-out deviance wins.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.families.family import NORMAL
from bagstudy.tree import losses, splitmix
from bagstudy.tree.intrinsics import integer
from bagstudy.tree.matrix import key
from bagstudy.tree.shrinkage import Prior, prediction
from bagstudy.tree.sorted_indices import goes_right, rule_of
from bagstudy.tree.table import Table, exposure_of
from bagstudy.tree.workspace import SUMS, Parameters, Workspace

FOLDS = 10
GRID = (*(0.8**k for k in range(63)), 0.0)  # from 1, which leaves only the root, to a millionth


class FoldBuffers(NamedTuple):
    """The buffers of one thread. Without cross-validation, `number` is 0 and they are empty."""

    number: int
    drawn: NDArray[np.int32]  # per row: how often the resample holds it
    unit: NDArray[np.int64]  # per row: rows of one unit share a fold
    of_unit: NDArray[np.int8]  # its fold, or -1 if it was not drawn
    room: NDArray[np.int64]  # per fold: how many more units it takes
    held: NDArray  # per node: the sums of the held-out rows that reach it
    since: NDArray[np.int64]  # per node: the first cp of the grid at which it is part of the tree
    drops: NDArray[np.float64]  # per cp: how far the splits that it adds lower the held-out deviance
    splits: NDArray[np.int64]  # per cp: how many it adds


def folds(count: int, rows: int, together: NDArray[np.int64], nodes: int) -> FoldBuffers:
    """All copies of a row share a fold. So do rows with one code in `together`, unless all have code 0."""
    rows, nodes = (rows, nodes) if count else (0, 0)
    unit = together if count and together.any() else np.arange(rows)
    of_unit, room = np.empty(unit.max(initial=-1) + 1, np.int8), np.empty(FOLDS, np.int64)
    per_node = np.empty(nodes, SUMS), np.empty(nodes, np.int64)
    per_cp = np.empty(len(GRID) + 1), np.empty(len(GRID) + 1, np.int64)
    return FoldBuffers(count, np.empty(rows, np.int32), unit, of_unit, room, *per_node, *per_cp)


@step
def leave_out(cv: FoldBuffers, fold: int, stream: np.uint64, counts: NDArray) -> None:
    """Make `counts` the resample without a fold. It is whole before fold 0, and after the last."""
    if fold == 0:
        _deal(cv, stream, counts)
    for row in range(len(counts)):
        counts[row] = cv.drawn[row] * (cv.of_unit[cv.unit[row]] != fold)


@inline
def _deal(cv: FoldBuffers, stream: np.uint64, counts: NDArray) -> None:
    """Each unit takes one of the places that are still free, so the folds are equally large."""
    for unit in range(len(cv.of_unit)):
        cv.of_unit[unit] = -1
    free = 0
    for row in range(len(counts)):
        cv.drawn[row] = counts[row]
        if counts[row] and cv.of_unit[cv.unit[row]] < 0:
            cv.of_unit[cv.unit[row]] = 0
            free += 1
    for fold in range(FOLDS):
        cv.room[fold] = (free + fold) // FOLDS
    for unit in range(len(cv.of_unit)):
        if cv.of_unit[unit] == 0:
            place, fold = splitmix.below(stream, unit, free), 0
            while place >= cv.room[fold]:
                place, fold = place - cv.room[fold], fold + 1
            cv.of_unit[unit] = fold
            cv.room[fold] -= 1
            free -= 1
    for k in range(len(cv.drops)):
        cv.drops[k] = cv.splits[k] = 0


@step
def judge(
    table: Table,
    params: Parameters,
    work: Workspace,
    size: int,
    prior: Prior,
    savings: NDArray,
    cv: FoldBuffers,
    fold: int,
) -> None:
    """Add what each split of this tree, grown without the fold, does to the fold's deviance."""
    _route(table, params, work, size, cv, fold)
    _find_entries(work.nodes[:size], savings, cv.since)
    for node in work.nodes[:size]:
        for child in range(node["child"], node["child"] + 2 * (node["child"] > 0)):
            weight, total = cv.held[child]["weight"], cv.held[child]["total"]
            if weight > 0:
                before = _deviance(params, weight, total, prediction(params, node, prior))
                after = _deviance(params, weight, total, prediction(params, work.nodes[child], prior))
                cv.drops[cv.since[child]] += before - after if after < np.inf else -np.inf


@inline
def _deviance(params: Parameters, weight: float, total: float, mu: float) -> float:
    if mu <= 0 and params.loss.family != NORMAL:  # a leaf without claims, where nothing is shrunk
        return np.inf if total > 0 else 0.0
    return losses.unit(params.loss, mu) * losses.deviance(params.loss, weight, total, mu)


@inline
def _route(table: Table, params: Parameters, work: Workspace, size: int, cv: FoldBuffers, fold: int) -> None:
    for sums in cv.held[:size]:
        sums["weight"] = sums["total"] = 0.0
    for row in range(len(cv.drawn)):
        if cv.drawn[row] and cv.of_unit[cv.unit[row]] == fold:
            weight, at = cv.drawn[row] * exposure_of(table, row), integer(0)
            while work.nodes[at]["child"]:
                node = work.nodes[at]
                value = key(table.x, row, node["feature"])
                at = node["child"] + goes_right(rule_of(table, node), work.subsets[at], value)
                cv.held[at]["weight"] += weight
                cv.held[at]["total"] += weight * (table.y[row] - params.origin)


@inline
def _find_entries(nodes: NDArray, savings: NDArray, since: NDArray) -> None:
    """A node that no cp of the grid keeps gets the position after the last."""
    since[0] = 0
    for index in range(len(nodes)):
        child = np.int64(nodes[index]["child"])
        if child:
            k = since[index]
            while k < savings.shape[1] and not savings[index, k] > 0:
                k += 1
            since[child] = since[child + 1] = k


@step
def choose(nodes: NDArray, savings: NDArray, cv: FoldBuffers) -> None:
    """Copy the savings of the best pruning to column 0. The smaller tree wins a tie."""
    _find_entries(nodes, savings, cv.since)
    for index in range(1, len(nodes)):
        cv.splits[cv.since[index]] += 1
    size = savings.shape[1]
    for k in range(1, size):
        cv.drops[k] += cv.drops[k - 1]
    best = start = 0
    for stop in range(1, size + 1):
        if stop == size or cv.splits[stop]:
            middle = (start + stop - 1) // 2 if start else 0  # the root stands for an infinite cp
            best, start = middle if cv.drops[middle] > cv.drops[best] else best, stop
    for index in range(len(nodes)):
        savings[index, 0] = savings[index, best]
