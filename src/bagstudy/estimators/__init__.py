"""scikit-learn fronts on the compiled tree."""

from bagstudy.estimators.bag import BaggedTreesRegressor
from bagstudy.estimators.classifiers import BaggedTreesClassifier, TreeClassifier
from bagstudy.estimators.single import TreeRegressor

__all__ = ["BaggedTreesClassifier", "BaggedTreesRegressor", "TreeClassifier", "TreeRegressor"]
