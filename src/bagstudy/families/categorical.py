"""Classes coded 0, 1, …, under the loss that is 1 for a wrong class and 0 for the right one."""

from typing import Any

import numpy as np

from bagstudy.families.family import CATEGORICAL, Family


class Categorical(Family):
    name, code, loss_name = "categorical", CATEGORICAL, "0-1 loss"
    has_classes = True

    def constant(self, y: np.ndarray, weight: np.ndarray) -> float:
        return float(np.bincount(y.astype(int)).argmax())

    def glm(self, y: np.ndarray, weight: np.ndarray) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(solver="newton-cg", max_iter=1000)
