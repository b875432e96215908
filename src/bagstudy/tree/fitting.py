"""Fit a forest, or several prunings of one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.tree.fit_loop import FitLoop
from bagstudy.tree.forest import Forest, join
from bagstudy.tree.resampling import Resampling
from bagstudy.tree.subtrees import Prunings, join_prunings
from bagstudy.tree.table import Table
from bagstudy.tree_settings import Settings, whole_numbers


def fit(table: Table, settings: Settings, plan: Resampling, seeds: ArrayLike, threads: int = 1) -> Forest:
    """One tree per seed, grown on `draw(plan, seed)`. The number of threads changes no byte."""
    return fit_again(FitLoop(table, [settings]), plan, seeds, threads)


def fit_again(loop: FitLoop, plan: Resampling, seeds: ArrayLike, threads: int = 1) -> Forest:
    """As `fit`, for one of many bags with the same table and settings."""
    return join([batch.forest for batch in loop.batches(plan, seeds, threads)])


def fit_with_gains(
    table: Table, settings: Settings, plan: Resampling, seeds: ArrayLike, threads: int = 1
) -> tuple[Forest, NDArray[np.float64]]:
    """The forest of `fit`, and the drop in deviance from each feature's splits: [tree, feature]."""
    batches = FitLoop(table, [settings]).batches(plan, seeds, threads)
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
    batches = FitLoop(table, [_loosest(settings), *settings]).batches(plan, seeds, threads)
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
