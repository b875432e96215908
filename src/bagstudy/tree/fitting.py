"""Fit a forest, or several prunings of one: draw, grow, prune and store, tree after tree."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import kernel
from bagstudy.threads import share
from bagstudy.tree import cross_validation, splitmix
from bagstudy.tree.forest import Forest, join
from bagstudy.tree.grower import grow
from bagstudy.tree.intrinsics import integer
from bagstudy.tree.losses import Loss
from bagstudy.tree.pruning import limits_of, prune
from bagstudy.tree.resampling import DrawBuffers, Resampling, Sampler, draw_counts
from bagstudy.tree.shrinkage import prior_of
from bagstudy.tree.storing import StoredTrees, empty_batch, store
from bagstudy.tree.subtrees import Prunings, join_prunings
from bagstudy.tree.table import Table
from bagstudy.tree.workspace import Parameters, Workspace, workspace
from bagstudy.tree_settings import Settings, whole_numbers

BATCH_NODES = 2**20  # roughly the most nodes that one call into compiled code stores
ON_DEMAND = 0.3  # below this share of the features, it is quicker to sort those that a node draws


def fit(table: Table, settings: Settings, plan: Resampling, seeds: ArrayLike, threads: int = 1) -> Forest:
    """One tree per seed, grown on `draw(plan, seed)`. The number of threads changes no byte."""
    return fit_with_gains(table, settings, plan, seeds, threads)[0]


def fit_with_gains(
    table: Table, settings: Settings, plan: Resampling, seeds: ArrayLike, threads: int = 1
) -> tuple[Forest, NDArray[np.float64]]:
    """The forest of `fit`, and the drop in deviance from each feature's splits: [tree, feature]."""
    batches = _fit_batches(table, [settings], plan, seeds, threads)
    return join([batch.forest for batch in batches]), np.concatenate([batch.gains for batch in batches])


def fit_counts(
    table: Table, settings: Settings, counts: ArrayLike | None = None, seed: int | np.uint64 = 0
) -> Forest:
    """One tree, on each row as often as `counts` says, or once. The seed breaks ties between features."""
    return fit(table, settings, _every_row(table, counts), np.array([seed], np.uint64))


def fit_prunings(
    table: Table, settings: Sequence[Settings], plan: Resampling, seeds: ArrayLike, threads: int = 1
) -> Prunings:
    """Grow one tree per seed, and prune it to each of the settings.

    They may differ in `min_samples_split`, `cp` and `max_depth`. Pruning k is the forest that `fit` gives for
    settings[k], except that a tie between features can fall another way.
    """
    batches = _fit_batches(table, [_loosest(settings), *settings], plan, seeds, threads)
    return join_prunings(batches, settings[0].response_family.is_probability)


def fit_prunings_counts(
    table: Table, settings: Sequence[Settings], counts: ArrayLike | None = None, seed: int | np.uint64 = 0
) -> Prunings:
    """The prunings of one tree, on each row as often as `counts` says, or once."""
    return fit_prunings(table, settings, _every_row(table, counts), np.array([seed], np.uint64))


def _every_row(table: Table, counts: ArrayLike | None) -> Resampling:
    if counts is None:
        return Resampling(len(table.y), replace=False)
    copies = whole_numbers("counts", counts)  # all rows form one group, which is drawn once
    return Resampling(1, replace=False, copies=copies, groups=np.zeros_like(copies))


def _loosest(settings: Sequence[Settings]) -> Settings:
    """The settings whose tree contains the tree of each of these."""
    if not len(settings):
        raise ValueError("settings must be a list with one entry per pruning, and at least one")
    if any(one.is_cross_validated for one in settings):
        raise ValueError("prunings of one tree need a number for cp, not 'cv'")
    depths = [one.max_depth for one in settings if one.max_depth is not None]
    depth = max(depths) if len(depths) == len(settings) else None
    split, cp = min(one.min_samples_split for one in settings), min(float(one.cp) for one in settings)
    loosest, *others = {replace(one, max_depth=depth, min_samples_split=split, cp=cp) for one in settings}
    if others:
        raise ValueError("prunings of one tree can differ only in min_samples_split, cp and max_depth")
    # A node that is left unsplit would free a leaf for a split that the largest tree does not have.
    if loosest.max_leaf_nodes is not None and any(replace(one, cp=cp) != loosest for one in settings):
        raise ValueError("with max_leaf_nodes, prunings of one tree can differ only in cp")
    return loosest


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


def _fit_batches(
    table: Table, settings: Sequence[Settings], plan: Resampling, seeds: ArrayLike, threads: int
) -> list[StoredTrees]:
    """Grow the trees under settings[0], and prune them to each of the settings."""
    seed_list, prunings = np.array(seeds, np.uint64), [_parameters(table, one) for one in settings]
    if seed_list.ndim != 1 or not len(seed_list):
        raise ValueError("seeds must be a list with one seed per tree, and at least one")
    folds = cross_validation.FOLDS * settings[0].is_cross_validated
    shares = share(
        lambda a, b: _fit_seeds(table, prunings, folds, plan, seed_list[a:b]), len(seed_list), threads
    )
    return [batch for batches in shares for batch in batches]


def _fit_seeds(
    table: Table, prunings: list[Parameters], folds: int, plan: Resampling, seeds: NDArray
) -> list[StoredTrees]:
    """One thread's work: a tree per seed."""
    params = prunings[0]
    limits = limits_of([params._replace(cp=cp) for cp in cross_validation.GRID] if folds else prunings)
    sampler, buffers, work = plan.sampler(len(table.y)), plan.buffers(len(table.y)), workspace(table, params)
    savings, batches = np.empty((len(work.nodes), limits.shape[1])), []
    cv = cross_validation.folds(folds, len(table.y), plan.together, len(work.nodes))
    while len(seeds):
        capacity = min(len(seeds) * len(work.nodes), BATCH_NODES + len(work.nodes))
        out = empty_batch(table, work, len(seeds), capacity, len(prunings))
        trees, subsets = _fit_batch(table, params, limits, sampler, seeds, buffers, work, savings, cv, out)
        if trees < 0:
            raise ValueError("a resample holds no row: all that it drew has a count of 0")
        batches.append(out.head(trees, subsets))
        seeds = seeds[trees:]
    return batches


@kernel
def _fit_batch(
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
            size = grow(table, params, work, buffers.rows, ties)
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
