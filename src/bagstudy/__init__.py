"""What bagging does to regression trees."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bagstudy.estimators import BaggedTreesClassifier, BaggedTreesRegressor, TreeClassifier, TreeRegressor
    from bagstudy.scoring.model_file import load

__all__ = ["BaggedTreesClassifier", "BaggedTreesRegressor", "TreeClassifier", "TreeRegressor", "load"]


def __getattr__(name: str) -> Any:
    """Import each name on first use: scikit-learn takes seconds, and most jobs do without it."""
    if name in __all__:
        module = "bagstudy.scoring.model_file" if name == "load" else "bagstudy.estimators"
        return getattr(import_module(module), name)
    raise AttributeError(f"module 'bagstudy' has no attribute {name!r}")
