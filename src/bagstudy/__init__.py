"""What bagging does to regression trees."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bagstudy.estimators import BaggedTreesClassifier, BaggedTreesRegressor, TreeClassifier, TreeRegressor

__all__ = ["BaggedTreesClassifier", "BaggedTreesRegressor", "TreeClassifier", "TreeRegressor"]


def __getattr__(name: str) -> type:
    """Import the estimators on first use: scikit-learn takes seconds, and most jobs do without it."""
    if name in __all__:
        return getattr(import_module("bagstudy.estimators"), name)
    raise AttributeError(f"module 'bagstudy' has no attribute {name!r}")
