"""Fitting scikit-learn's classification tree with a study's tree settings."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from bagstudy import tree
from bagstudy.learners.estimator_fitter import EstimatorFitter
from bagstudy.learners.trees import Tree
from bagstudy.sources.samples import Split


class ClassificationFitter(EstimatorFitter):
    def __init__(self, learner: Tree, split: Split) -> None:
        settings, y = learner.settings, split.train.y
        estimator = DecisionTreeClassifier(
            max_depth=settings.max_depth,
            max_leaf_nodes=settings.max_leaf_nodes,
            min_samples_split=settings.min_samples_split,
            min_samples_leaf=settings.min_samples_leaf,
            max_features=settings.features_per_split(len(split.levels)) / len(split.levels),
            ccp_alpha=float(settings.cp)
            * (1 - np.sum((np.bincount(y.astype(int)) / len(y)) ** 2)),  # the root's Gini
        )
        self.units = np.array(
            [1.0 if levels else _unit(x) for x, levels in zip(split.train.x.T, split.levels, strict=True)]
        )
        super().__init__(learner, estimator, split)

    def encode(self, x: np.ndarray) -> np.ndarray:
        return super().encode(x / self.units)

    def nodes(self, fitted: Any) -> list[tree.Node]:
        """A classification tree's nodes in terms of the features, not of their indicators."""
        grown, nodes = fitted.tree_, []
        for at in range(grown.node_count):
            low, high = int(grown.children_left[at]), int(grown.children_right[at])
            if low < 0:
                nodes.append(tree.Node(value=float(fitted.classes_[grown.value[at].argmax()])))
                continue
            feature, level = self.indicators.sources[grown.feature[at]]
            if level is None:
                missing_left = bool(grown.missing_go_to_left[at])
                nodes.append(
                    tree.Node(
                        None,
                        low,
                        high,
                        feature,
                        float(grown.threshold[at] * self.units[feature]),
                        None,
                        missing_left,
                    )
                )
            else:
                nodes.append(tree.Node(None, high, low, feature, None, (level,), False))
        return nodes


def _unit(column: np.ndarray) -> float:
    """The smallest step between values. scikit-learn takes steps below 1e-7 for none, whatever their unit."""
    values = np.unique(column[~np.isnan(column)])
    return max(float(np.diff(values).min()), 1e-20 * float(np.abs(values).max())) if len(values) > 1 else 1.0
