"""Trees as learners: the compiled one, and scikit-learn's for three classes or more."""

from dataclasses import dataclass

from bagstudy.learners.learner import Fitter, Learner
from bagstudy.sources.samples import Split
from bagstudy.tree_settings import Settings


@dataclass(frozen=True)
class Tree(Learner):
    settings: Settings
    in_search: bool = False  # whether the default search made it, and not the study file


class RegressionTree(Tree):
    @property
    def compiled(self) -> Settings:
        return self.settings.under(self.family)

    def fitter(self, split: Split, threads: int) -> Fitter:
        from bagstudy.learners.tree_fitter import TreeFitter

        return TreeFitter(self.compiled, split, threads)


class ClassificationTree(Tree):
    def fitter(self, split: Split, threads: int) -> Fitter:
        from bagstudy.learners.classification import ClassificationFitter

        return ClassificationFitter(self, split)
