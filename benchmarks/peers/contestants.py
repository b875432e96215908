"""Each Python package's way to fit a case's bag, on one thread, at its best fair settings."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import lightgbm
import pandas as pd
import polars as pl
from cases import LIGHTGBM, SKLEARN, Case, Data
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor

from bagstudy import BaggedTreesRegressor
from bagstudy.families import DISTRIBUTIONS

OURS = "bagstudy"
Predict = Callable[[Any], Any]


def features(name: str, case: Case, data: Data, x: NDArray) -> Any:
    """The table as the package wants it. Ours finds categories in a frame; scikit-learn takes codes."""
    if name == OURS and data.categories:
        frame = pl.DataFrame(x)
        return frame.with_columns(pl.nth(data.categories).cast(pl.Int64).cast(pl.String).cast(pl.Categorical))
    return {"numpy": lambda x: x, "pandas": pd.DataFrame, "polars": pl.DataFrame}[case.container](x)


def fit_ours(case: Case, data: Data, x: Any, seed: int, threads: int = 1) -> Predict:
    bag = BaggedTreesRegressor(
        case.trees, True, case.fraction, threads, random_state=seed, **asdict(case.settings)
    )
    return bag.fit(x, data.train.y, data.train.exposure).predict


def fit_sklearn(case: Case, data: Data, x: Any, seed: int) -> Predict:
    """It has no gamma criterion, and gets the Poisson one there."""
    forest = RandomForestRegressor(
        case.trees,
        criterion="squared_error" if DISTRIBUTIONS[case.settings.family].has_squared_loss else "poisson",
        max_depth=case.settings.max_depth,
        max_leaf_nodes=case.settings.max_leaf_nodes,
        min_samples_split=case.settings.min_samples_split,
        min_samples_leaf=case.settings.min_samples_leaf,
        max_features=None,
        max_samples=round(case.fraction * len(x)),
        random_state=seed,
    )
    return forest.fit(x, data.train.y, data.train.exposure).predict


def fit_lightgbm(case: Case, data: Data, x: Any, seed: int) -> Predict:
    """It draws without replacement, so it gets a bootstrap's share of distinct rows.

    In `rf` mode a leaf is one Newton step, which is the leaf's mean under squared error only.
    """
    parameters = {
        "boosting": "rf",
        "objective": "regression",
        "bagging_fraction": 0.632,
        "bagging_freq": 1,
        "num_leaves": case.settings.max_leaf_nodes or 2 ** (case.settings.max_depth or 0),
        "max_depth": case.settings.max_depth or -1,
        "min_data_in_leaf": max(1, round(0.632 * case.settings.min_samples_leaf)),
        "force_col_wise" if x.shape[1] <= 5 else "force_row_wise": True,  # whichever is quicker
        "num_threads": 1,
        "seed": seed,
        "verbose": -1,
    }
    table = lightgbm.Dataset(
        x, data.train.y, weight=data.train.exposure, categorical_feature=list(data.categories)
    )
    booster = lightgbm.train(parameters, table, case.trees, keep_training_booster=True)
    return lambda x: booster.predict(x, num_threads=1)


IN_PYTHON: dict[str, Callable[[Case, Data, Any, int], Predict]] = {
    OURS: fit_ours,
    SKLEARN: fit_sklearn,
    LIGHTGBM: fit_lightgbm,
}
