"""Histogram gradient boosting of small trees under the family's loss, with early stopping."""

from typing import Any

import numpy as np

from bagstudy.families import Family
from bagstudy.learners.rivals import inner_folds
from bagstudy.learners.rivals.binned import BinnedFeatures
from bagstudy.learners.rivals.unitless import Predict, without_units
from bagstudy.sources.samples import Sample

_TREES = {"max_leaf_nodes": 6, "learning_rate": 0.2, "l2_regularization": 10.0}
_MOST_ROUNDS, _PATIENCE, _UNTUNED_ROUNDS = 300, 15, 20
_ENOUGH_HELD_OUT = 2_000


@without_units
def fit(family: Family, train: Sample, levels: np.ndarray, seed: int) -> Predict:
    """Choose the number of rounds on inner folds, and fit all the rows for that many."""
    fold = inner_folds.deal(train, seed)
    binned = BinnedFeatures(family, train, levels, fold)
    settings = _TREES | {
        "min_samples_leaf": min(max(train.size // 10, 1), 20),
        "categorical_features": binned.is_category,
        "n_iter_no_change": _PATIENCE,
        "random_state": seed % 2**32,
    }

    def boost(rows: Sample, rounds: int, **validation: np.ndarray) -> Any:
        x = np.where(np.isnan(rows.x).all(axis=0), 0, rows.x)  # scikit-learn cannot bin an empty column
        model = family.boosting(**settings, max_iter=rounds, early_stopping=bool(validation))
        return model.fit(x, rows.y, rows.weight, **validation)

    scores = [
        boost(
            fitted, _MOST_ROUNDS, X_val=held.x, y_val=held.y, sample_weight_val=held.weight
        ).validation_score_
        for fitted, held in inner_folds.splits(family, binned.train, fold, _ENOUGH_HELD_OUT)
    ]
    model = boost(binned.train, _best_rounds(scores) if scores else _UNTUNED_ROUNDS)
    return lambda x: model.predict(binned(x))


def _best_rounds(scores: list[np.ndarray]) -> int:
    """Where the folds' scores after 0, 1, … rounds are highest in sum. A fold that stopped keeps its last."""
    longest = max(map(len, scores))
    total = np.sum([np.pad(score, (0, longest - len(score)), "edge") for score in scores], axis=0)
    return max(int(total.argmax()), 1)
