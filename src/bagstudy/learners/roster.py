"""Which learners a study file stands for."""

from pathlib import Path

from bagstudy.families import Family
from bagstudy.learners.glm import Glm
from bagstudy.learners.learner import Learner
from bagstudy.learners.named_estimator import NamedEstimator
from bagstudy.learners.trees import ClassificationTree, RegressionTree
from bagstudy.study.schema import LearnerSpec

RIVALS = {"glm": Glm}  # that every study of a table is compared with


def candidate(name: str, spec: LearnerSpec, family: Family, folder: Path) -> Learner:
    """`folder` is the study file's, where a user's own modules may stand."""
    if spec.estimator:
        return NamedEstimator(name, family, spec.estimator, spec.params, folder)
    return (ClassificationTree if family.has_classes else RegressionTree)(name, family, spec.tree)


def rivals(family: Family) -> list[Learner]:
    return [rival(name, family) for name, rival in RIVALS.items()]
