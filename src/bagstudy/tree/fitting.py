"""Fit a forest: draw, grow, prune and store, tree after tree."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import inline, kernel
from bagstudy.families import DISTRIBUTIONS
from bagstudy.threads import share
from bagstudy.tree import splitmix
from bagstudy.tree.forest import CATEGORY, FLAG_BITS, MISSING_RIGHT, Forest, join
from bagstudy.tree.grower import grow
from bagstudy.tree.intrinsics import integer
from bagstudy.tree.pruning import prediction, prune
from bagstudy.tree.resampling import DrawBuffers, Resampling, Sampler, draw_counts
from bagstudy.tree.table import Table
from bagstudy.tree.workspace import RIGHT, Parameters, Workspace, workspace
from bagstudy.tree_settings import Settings, whole_numbers

BATCH_NODES = 2**20  # roughly the most nodes that one call into compiled code stores


def fit(table: Table, settings: Settings, plan: Resampling, seeds: ArrayLike, threads: int = 1) -> Forest:
    """One tree per seed, grown on `draw(plan, seed)`. The number of threads changes no byte."""
    seed_list, params = np.array(seeds, np.uint64), _parameters(table, settings)
    if seed_list.ndim != 1 or not len(seed_list):
        raise ValueError("seeds must be a list with one seed per tree, and at least one")
    shares = share(lambda a, b: _fit_seeds(table, params, plan, seed_list[a:b]), len(seed_list), threads)
    return join([part for parts in shares for part in parts])


def fit_counts(
    table: Table, settings: Settings, counts: ArrayLike | None = None, seed: int | np.uint64 = 0
) -> Forest:
    """One tree, on each row as often as `counts` says, or once. The seed breaks ties between features."""
    if counts is None:
        everything = Resampling(len(table.y), replace=False)
    else:  # all rows form one group, which is drawn once
        copies = whole_numbers("counts", counts)
        everything = Resampling(1, replace=False, copies=copies, groups=np.zeros_like(copies))
    return fit(table, settings, everything, np.array([seed], np.uint64))


def _parameters(table: Table, settings: Settings) -> Parameters:
    """Check the responses against the family, and turn the settings into plain numbers for this table."""
    family = DISTRIBUTIONS[settings.family]
    for end in (table.lowest, table.highest):
        if family.support and family.support.excludes(end):
            needed = family.support.condition.replace(">=", "≥")
            raise ValueError(f"the {family.name} family needs y {needed}, but y reaches {end:g}")
    cells = table.order.shape[1]
    depth = cells if settings.max_depth is None else min(int(settings.max_depth), cells)
    leaves = min(cells, 2 ** min(depth, 32))
    return Parameters(
        family=family.code,
        max_depth=depth,
        max_leaves=min(leaves, int(settings.max_leaf_nodes or leaves)),
        best_first=settings.max_leaf_nodes is not None,
        min_split=int(max(settings.min_samples_split, 2 * settings.min_samples_leaf)),
        min_leaf=int(settings.min_samples_leaf),
        cp=float(settings.cp),
        prior=float(settings.shrink) ** -2,
        balance=bool(settings.balance),
        # The point of y's range nearest to 0. Subtracting it removes a large mean and keeps small values.
        origin=min(max(0.0, table.lowest), table.highest) if family.has_squared_loss else 0.0,
    )


def _fit_seeds(table: Table, params: Parameters, plan: Resampling, seeds: NDArray) -> list[Forest]:
    """One thread's work: a tree per seed, returned as one forest per batch."""
    sampler, buffers, work = plan.sampler(len(table.y)), plan.buffers(len(table.y)), workspace(table, params)
    parts = []
    while len(seeds):
        capacity = min(len(seeds) * len(work.nodes), BATCH_NODES + len(work.nodes))
        out = Forest(
            starts=np.zeros(len(seeds) + 1, np.int64),
            child=np.empty(capacity, np.uint32),
            test=np.empty(capacity, np.uint32),
            number=np.empty(capacity),
            subsets=np.empty((capacity // 2, work.subsets.shape[1]), np.uint8),
            levels=table.levels,
        )
        trees, subsets = _fit_batch(table, params, sampler, seeds, buffers, work, out)
        if trees < 0:
            raise ValueError("a resample holds no row: all that it drew has a count of 0")
        used = out.starts[trees]
        child, test, number = out.child[:used], out.test[:used], out.number[:used]
        parts.append(Forest(out.starts[: trees + 1], child, test, number, out.subsets[:subsets], out.levels))
        seeds = seeds[trees:]
    return parts


@kernel
def _fit_batch(
    table: Table,
    params: Parameters,
    sampler: Sampler,
    seeds: NDArray,
    buffers: DrawBuffers,
    work: Workspace,
    out: Forest,
) -> tuple[int, int]:
    """Fit trees while `out` has capacity. Returns how many trees and subsets it holds."""
    trees = subsets = integer(0)
    while trees < len(seeds) and out.starts[trees] + len(work.nodes) <= len(out.child):
        draw_counts(sampler, seeds[trees], buffers)
        size = grow(table, params, work, buffers.rows, splitmix.streams_of(seeds[trees])[1])
        if not work.nodes[0]["count"]:
            return -1, 0
        prune(table, params, work, buffers.rows, size)
        subsets = _store(table, params, work, out, trees, subsets)
        trees += 1
    return trees, subsets


@inline
def _store(table: Table, params: Parameters, work: Workspace, out: Forest, tree: int, subsets: int) -> int:
    """Copy the pruned tree to `out` in breadth-first order. Returns the number of subsets now stored.

    Balancing multiplies the leaves by Σ weight·mean / Σ weight·prediction, both over all leaves, so that the
    tree predicts its resample's total. Where leaves predict their means, the two sums are the same bits.
    """
    overall = work.nodes[0]["total"] / work.nodes[0]["weight"]
    work.queue[0], done, size = 0, 0, 1
    observed = predicted = 0.0
    while done < size:
        index, at = work.queue[done], out.starts[tree] + done
        node = work.nodes[index]
        done += 1
        if not node["child"]:
            out.child[at] = out.test[at] = 0
            value = prediction(params, node, overall)
            out.number[at] = params.origin + value
            observed += node["weight"] * (node["total"] / node["weight"])  # rounded as `predicted` is
            predicted += node["weight"] * value
            continue
        work.queue[size], work.queue[size + 1] = node["child"], node["child"] + 1
        out.child[at], size = size, size + 2
        out.test[at] = node["feature"] << FLAG_BITS | MISSING_RIGHT * (node["missing"] == RIGHT)
        if table.levels[node["feature"]]:
            out.test[at] |= CATEGORY
            for byte in range(out.subsets.shape[1]):
                out.subsets[subsets, byte] = work.subsets[index, byte]
            out.number[at], subsets = subsets, subsets + 1
        else:
            out.number[at] = node["threshold"]
    out.starts[tree + 1] = out.starts[tree] + size
    if params.balance and predicted != observed:
        _scale_leaves(out, tree, observed / predicted)
    return subsets


@inline
def _scale_leaves(forest: Forest, tree: int, factor: float) -> None:
    for at in range(forest.starts[tree], forest.starts[tree + 1]):
        forest.number[at] *= 1.0 if forest.child[at] else factor
