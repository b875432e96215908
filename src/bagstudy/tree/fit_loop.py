"""Draw, grow, prune and store tree after tree, in batches that each take one call into compiled code."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import kernel
from bagstudy.threads import share
from bagstudy.tree import cross_validation, splitmix
from bagstudy.tree.calls import address_of, call_at
from bagstudy.tree.grower import grow
from bagstudy.tree.intrinsics import integer
from bagstudy.tree.losses import Loss
from bagstudy.tree.pruning import limits_of, prune
from bagstudy.tree.resampling import DrawBuffers, Resampling, Sampler, draw_counts
from bagstudy.tree.shrinkage import prior_of
from bagstudy.tree.storing import StoredTrees, empty_batch, store
from bagstudy.tree.table import Table
from bagstudy.tree.workspace import Parameters, Workspace, workspace
from bagstudy.tree_settings import Settings

BATCH_NODES = 2**20  # roughly the most nodes that one call into compiled code stores
ON_DEMAND = 0.3  # below this share of the features, it is quicker to sort those that a node draws


class FitLoop:
    """Grows trees under settings[0], and prunes them to each of the settings.

    It keeps its workspace from bag to bag, so only one thread may call it at a time.
    """

    def __init__(self, table: Table, settings: Sequence[Settings]) -> None:
        prunings = [_parameters(table, one) for one in settings]
        self.table, self.params, self.prunings = table, prunings[0], len(prunings)
        self.folds = cross_validation.FOLDS * settings[0].is_cross_validated
        self.limits = limits_of(
            [self.params._replace(cp=cp) for cp in cross_validation.GRID] if self.folds else prunings
        )
        self.work = workspace(table, self.params)

    @cached_property
    def grow_at(self) -> int:
        return _locate_grow(self.table, self.params, self.work, np.empty(0, np.int32), np.uint64(0))

    def batches(self, plan: Resampling, seeds: ArrayLike, threads: int) -> list[StoredTrees]:
        """A tree per seed."""
        listed = np.array(seeds, np.uint64)
        if listed.ndim != 1 or not len(listed):
            raise ValueError("seeds must be a list with one seed per tree, and at least one")
        shares = share(partial(self._share, plan, listed), len(listed), threads)
        return [batch for batches in shares for batch in batches]

    def _share(self, plan: Resampling, seeds: NDArray, start: int, stop: int) -> list[StoredTrees]:
        """One thread's work."""
        work, batches = workspace(self.table, self.params) if start else self.work, []
        while start < stop:
            batches.append(self.batch(self.grow_at, plan, seeds[start:stop], work))
            start += batches[-1].forest.trees
        return batches

    def batch(self, grow_at: int, plan: Resampling, seeds: NDArray, work: Workspace) -> StoredTrees:
        """The trees of as many of the seeds as fit into one batch."""
        table, rows, nodes = self.table, len(self.table.y), len(work.nodes)
        sampler, savings = plan.sampler(rows), np.empty((nodes, self.limits.shape[1]))
        cv = cross_validation.folds(self.folds, rows, plan.together, nodes)
        out = empty_batch(
            table, work, len(seeds), min(len(seeds) * nodes, BATCH_NODES + nodes), self.prunings
        )
        trees, subsets = _fit_batch(
            grow_at,
            table,
            self.params,
            self.limits,
            sampler,
            seeds,
            plan.buffers(rows),
            work,
            savings,
            cv,
            out,
        )
        if trees < 0:
            raise ValueError("a resample holds no row: all that it drew has a count of 0")
        return out.head(trees, subsets)


def _parameters(table: Table, settings: Settings) -> Parameters:
    """Check the responses against the family, and turn the settings into plain numbers for this table."""
    family = settings.response_family
    for end in (table.lowest, table.highest):
        if family.support and family.support.excludes(end):
            needed = family.support.condition.replace(">=", "≥").lower()
            raise ValueError(f"the {family.name} family needs y {needed}, but y reaches {end:g}")
    cells, features = table.order.shape[1], settings.features_per_split(len(table.levels))
    depth = cells if settings.max_depth is None else min(int(settings.max_depth), cells)
    leaves = min(cells, 2 ** min(depth, 32))
    return Parameters(
        loss=Loss(*family.loss),
        max_depth=depth,
        max_leaves=min(leaves, int(settings.max_leaf_nodes or leaves)),
        best_first=settings.max_leaf_nodes is not None,
        min_split=int(max(settings.min_samples_split, 2 * settings.min_samples_leaf)),
        min_leaf=int(settings.min_samples_leaf),
        max_features=features,
        on_demand=features < ON_DEMAND * len(table.levels),
        cp=0.0 if settings.is_cross_validated else float(settings.cp),
        prior=float(settings.shrink) ** -2,
        balance=bool(settings.balance),
        on_odds=family.is_probability,
        # The point of y's range nearest to 0. Subtracting it removes a large mean and keeps small values.
        origin=min(max(0.0, table.lowest), table.highest) if family.has_squared_loss else 0.0,
    )


@kernel
def _locate_grow(table: Table, params: Parameters, work: Workspace, counts: NDArray, ties: np.uint64) -> int:
    return address_of(grow, (table, params, work, counts, ties))


@kernel
def _fit_batch(
    grow_at: int,
    table: Table,
    params: Parameters,
    limits: NDArray,
    sampler: Sampler,
    seeds: NDArray,
    buffers: DrawBuffers,
    work: Workspace,
    savings: NDArray,
    cv: cross_validation.FoldBuffers,
    out: StoredTrees,
) -> tuple[int, int]:
    """Fit trees while `out` has capacity. Returns how many trees and subsets it holds."""
    trees = subsets = integer(0)
    while trees < len(seeds) and out.forest.starts[trees] + len(work.nodes) <= len(out.values):
        draw_counts(sampler, seeds[trees], buffers)
        ties = splitmix.streams_of(seeds[trees])[1]
        for fold in range(cv.number + 1):  # the last pass grows the tree of the whole resample
            if cv.number:
                cross_validation.leave_out(cv, fold, ~ties, buffers.rows)
            size = call_at(grow_at, (table, params, work, buffers.rows, ties))
            prior = prior_of(table, params, work.nodes[0], buffers.rows)
            prune(table, params, limits, work.nodes[:size], buffers.rows, prior, savings)
            if fold < cv.number:
                cross_validation.judge(table, params, work, size, prior, savings, cv, fold)
        if not work.nodes[0]["count"]:
            return -1, 0
        if cv.number:
            cross_validation.choose(work.nodes[:size], savings, cv)
        subsets = store(params, work, prior, savings, out, trees, subsets)
        trees += 1
    return trees, subsets
