"""Fitting the compiled tree to one training set."""

from functools import cached_property

from bagstudy import tree
from bagstudy.bagging import Resample
from bagstudy.errors import StudyError
from bagstudy.learners import draws
from bagstudy.learners.learner import Fitter
from bagstudy.learners.members import Members, PrunedTrees, Trees
from bagstudy.sources.samples import Split


class TreeFitter(Fitter):
    def __init__(self, settings: tree.Settings, split: Split, threads: int) -> None:
        split = draws.unmerged(split) if settings.is_cross_validated else split
        self.settings, self.split, self.threads = settings, split, threads
        try:
            self.table = tree.prepare(
                split.train.x, split.train.y, split.train.exposure, split.levels, threads
            )
        except ValueError as error:
            raise StudyError(f"the tree cannot take these rows, where y is the response: {error}.") from None

    def single(self) -> Members:
        seed = draws.single_seed(self.split)
        if self.settings.is_cross_validated:  # its folds must know the groups
            whole = draws.resamples(self.split, Resample(False, 1), 1)[0]
            return Trees(tree.fit(self.table, self.settings, whole, [seed]))
        return Trees(tree.fit_counts(self.table, self.settings, self.split.train.copies, seed))

    def members(self, resample: Resample, trees: int) -> Members:
        return Trees(tree.fit_again(self._loop, *draws.resamples(self.split, resample, trees), self.threads))

    @cached_property
    def _loop(self) -> tree.FitLoop:
        return tree.FitLoop(self.table, [self.settings])


class PruningsFitter(TreeFitter):
    """Grows each tree once for all the settings."""

    def __init__(self, grid: list[tree.Settings], split: Split, threads: int) -> None:
        super().__init__(grid[0], split, threads)
        self.grid = grid

    def single(self) -> Members:
        return PrunedTrees(
            tree.fit_prunings_counts(
                self.table, self.grid, self.split.train.copies, draws.single_seed(self.split)
            )
        )

    def members(self, resample: Resample, trees: int) -> Members:
        return PrunedTrees(
            tree.fit_prunings(
                self.table, self.grid, *draws.resamples(self.split, resample, trees), self.threads
            )
        )
