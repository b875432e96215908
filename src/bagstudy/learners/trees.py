"""Trees as learners: the compiled one, and scikit-learn's for three classes or more."""

from dataclasses import dataclass

from bagstudy.bagging import Bagging
from bagstudy.errors import StudyError
from bagstudy.learners.learner import Fitter, Learner
from bagstudy.sources.samples import Split
from bagstudy.sources.source import Source
from bagstudy.tree_settings import Settings


@dataclass(frozen=True)
class Tree(Learner):
    settings: Settings
    in_search: bool = False  # whether the default search made it, and not the study file

    def check(self, source: Source, bagging: Bagging) -> None:
        try:
            self.settings.features_per_split(source.shape.features)
        except ValueError as error:
            raise StudyError(f"{self.key}: {error}{f' in {source.label}' * bool(source.label)}.") from None
        if self.settings.is_cross_validated and not self.compiled:
            raise StudyError(
                f"{self.key}.cp: cv takes at most two classes. List values instead: [0.001, 0.01]."
            )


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
