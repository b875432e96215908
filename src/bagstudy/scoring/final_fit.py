"""Fitting the trees to save: one, or as many as it takes for the seed to matter little."""

import numpy as np

from bagstudy import streams, tree
from bagstudy.bagging import Resample
from bagstudy.families import Family
from bagstudy.learners import draws
from bagstudy.learners.tree_fitter import TreeFitter
from bagstudy.scoring.model_record import SHARE, TARGET, Noise, NoiseScale
from bagstudy.scoring.saved_model import as_votes
from bagstudy.sources.dataset import Dataset
from bagstudy.sources.samples import Sample, Split, SplitId
from bagstudy.study import limits
from bagstudy.tree.forest import join

JUDGED_ROWS = 5_000  # on which the noise is measured
STEP = 50  # trees between two looks at the noise. Fewer would not measure it well


def whole_table(dataset: Dataset, settings: tree.Settings, seed: int, threads: int) -> TreeFitter:
    rows = dataset.sample
    split = Split(SplitId(0), (seed, "model"), dataset.encoding.level_counts, rows, {}, rows.typical)
    return TreeFitter(settings, split, threads)


def single_tree(fitter: TreeFitter) -> tree.Forest:
    return tree.fit_counts(fitter.table, fitter.settings, seed=draws.single_seed(fitter.split))


def steady_bag(
    fitter: TreeFitter, family: Family, resample: Resample, least: int
) -> tuple[tree.Forest, Noise]:
    """At least `least` trees, unless a cap comes first. Two are fitted in any case."""
    rows = fitter.split.train
    plan, seeds = draws.resamples(fitter.split, resample, limits.MODEL_TREES)
    judged = streams.generator(*fitter.split.stream, "judged").permutation(len(rows.y))[:JUDGED_ROWS]
    spread = _Spread(tree.points(rows.x[judged]), family, rows)
    parts: list[tree.Forest] = []
    size, count = 0, 2
    while count:
        part = tree.fit(fitter.table, fitter.settings, plan, seeds[spread.trees :][:count], fitter.threads)
        size += sum(array.nbytes for array in part)
        if parts and size > limits.MODEL_BYTES:
            break
        parts.append(part)
        spread.add(part)
        if spread.trees >= max(STEP, least) and spread.noise() < TARGET:
            break
        room = max(0, limits.MODEL_BYTES - size) * spread.trees // size
        count = min(STEP - spread.trees % STEP, len(seeds) - spread.trees, (room + 1) // 2)
    noise = Noise(spread.noise(), spread.scale, None)
    if noise.reached >= TARGET:
        noise = noise._replace(cap="trees" if spread.trees == len(seeds) else "size")
    return join(parts), noise


class _Spread:
    """The running mean and variance of the members' predictions for some rows, by Welford's method."""

    def __init__(self, points: tree.Points, family: Family, rows: Sample) -> None:
        self.points, self.trees = points, 0
        self.mean, self.squares = np.zeros((2, points.rows))
        is_signed = not (family.support and family.support.excludes(-1.0))
        self.scale: NoiseScale = "votes" if family.has_classes else "deviation" if is_signed else "prediction"
        self.deviation = float(np.sqrt(np.average((rows.y - rows.mean) ** 2, weights=rows.weight)))

    def add(self, forest: tree.Forest) -> None:
        for member in tree.predict_each(as_votes(forest) if self.scale == "votes" else forest, self.points):
            self.trees += 1
            step = member - self.mean
            self.mean += step / self.trees
            self.squares += step * (member - self.mean)

    def noise(self) -> float:
        errors = np.sqrt(self.squares / (self.trees * (self.trees - 1)))
        sizes = np.asarray({"prediction": self.mean, "deviation": self.deviation, "votes": 1.0}[self.scale])
        relative = np.divide(errors, sizes, out=np.zeros_like(errors), where=sizes > 0)
        return float(np.quantile(relative, SHARE))
