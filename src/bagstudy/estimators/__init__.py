"""scikit-learn fronts on the compiled tree."""

from bagstudy.estimators.bag import BaggedTreesRegressor
from bagstudy.estimators.single import TreeRegressor

__all__ = ["BaggedTreesRegressor", "TreeRegressor"]
