"""Classes coded 0, 1, …, under the loss that is 1 for a wrong class and 0 for the right one."""

from typing import Any

import numpy as np

from bagstudy.families.family import CATEGORICAL, Family


class Categorical(Family):
    name, code, loss_name = "categorical", CATEGORICAL, "0-1 loss"
    has_classes = True

    @property
    def tree_keys(self) -> dict[str, Any]:
        """For two classes. On codes of 0 and 1, squared error makes the splits of the Gini index."""
        return {"family": "normal"}

    def constant(self, y: np.ndarray, weight: np.ndarray) -> float:
        return float(np.bincount(y.astype(int)).argmax())

    def glm(self, penalty: float, total_weight: float, is_wide: bool) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(C=1 / penalty, solver="newton-cg", tol=1e-6, warm_start=True)

    def boosting(self, **settings: Any) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier

        return HistGradientBoostingClassifier(**settings)
