"""Each Python package's way to fit a case's bag, on one thread, at its best fair settings."""

import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import lightgbm
import pandas as pd
import polars as pl
import xgboost
import ydf
from cases import LIGHTGBM, ONEDAL, SKLEARN, XGBOOST, YDF, Case, Data
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor
from sklearnex.ensemble import RandomForestRegressor as OneDalForest

from bagstudy import BaggedTreesRegressor

OURS = "bagstudy"
Predict = Callable[[Any], Any]


def features(name: str, case: Case, data: Data, x: NDArray) -> Any:
    """The table as the package wants it. Ours finds categories in a frame, and the others take codes."""
    if name == OURS and data.categories:
        frame = pl.DataFrame(x)
        return frame.with_columns(pl.nth(data.categories).cast(pl.Int64).cast(pl.String).cast(pl.Categorical))
    if name == YDF:
        return {f"x{j}": column.astype(int if j in data.categories else "f4") for j, column in enumerate(x.T)}
    if name == XGBOOST and case.container == "polars":  # it reads polars only through pyarrow
        return x
    return {"numpy": lambda x: x, "pandas": pd.DataFrame, "polars": pl.DataFrame}[case.container](x)


def _share(case: Case, data: Data) -> float:
    """Of the features, at each split."""
    return case.settings.features_per_split(columns := data.train.x.shape[1]) / columns


def _distinct(case: Case) -> float:
    """The share of the rows that a resample with replacement holds."""
    return 1 - math.exp(-case.fraction)


def fit_ours(case: Case, data: Data, x: Any, seed: int, threads: int = 1) -> Predict:
    bag = BaggedTreesRegressor(
        case.trees, True, case.fraction, threads, random_state=seed, **asdict(case.settings)
    )
    return bag.fit(x, data.train.y, data.train.exposure).predict


def _forest_keys(case: Case, data: Data, seed: int) -> dict[str, Any]:
    keys = ("max_depth", "max_leaf_nodes", "min_samples_split", "min_samples_leaf")
    return {key: getattr(case.settings, key) for key in keys} | {
        "n_estimators": case.trees,
        "max_features": case.settings.features_per_split(data.train.x.shape[1]),
        "max_samples": round(case.fraction * len(data.train.y)),
        "random_state": seed,
    }


def fit_sklearn(case: Case, data: Data, x: Any, seed: int) -> Predict:
    """It has only a Poisson criterion beside the squared error, and gets that for every deviance."""
    criterion = "squared_error" if case.settings.response_family.has_squared_loss else "poisson"
    forest = RandomForestRegressor(criterion=criterion, **_forest_keys(case, data, seed))
    return forest.fit(x, data.train.y, data.train.exposure).predict


def fit_onedal(case: Case, data: Data, x: Any, seed: int) -> Predict:
    forest = OneDalForest(n_jobs=1, **_forest_keys(case, data, seed))
    return forest.fit(x, data.train.y, data.train.exposure).predict


def fit_xgboost(case: Case, data: Data, x: Any, seed: int) -> Predict:
    """One round of parallel trees. Like LightGBM, it draws without replacement and fits squared error."""
    settings, (_, y, exposure) = case.settings, data.train
    parameters = {
        "num_parallel_tree": case.trees,
        "eta": 1,
        "lambda": 0,
        "subsample": _distinct(case),
        "colsample_bynode": _share(case, data),
        "max_depth": settings.max_depth or 0,
        "max_leaves": settings.max_leaf_nodes or 0,
        "grow_policy": "lossguide" if settings.max_leaf_nodes else "depthwise",
        "min_child_weight": 0.632 * settings.min_samples_leaf * (1 if exposure is None else exposure.mean()),
        "nthread": 1,
        "seed": seed,
    }
    kinds = ["c" if j in data.categories else "q" for j in range(x.shape[1])]
    table = xgboost.QuantileDMatrix(
        x, y, weight=exposure, feature_types=kinds, enable_categorical=True, nthread=1
    )
    return xgboost.train(parameters, table, 1).inplace_predict


def fit_ydf(case: Case, data: Data, x: Any, seed: int) -> Predict:
    settings, (_, y, exposure) = case.settings, data.train
    leaves = {"growing_strategy": "BEST_FIRST_GLOBAL", "max_num_nodes": settings.max_leaf_nodes}
    learner = ydf.RandomForestLearner(
        label="y",
        task=ydf.Task.REGRESSION,
        weights=None if exposure is None else "w",
        features=[(f"x{j}", ydf.Semantic.CATEGORICAL) for j in data.categories],
        include_all_columns=True,
        num_trees=case.trees,
        bootstrap_size_ratio=case.fraction,
        num_candidate_attributes=settings.features_per_split(len(x)),
        max_depth=settings.max_depth + 1 if settings.max_depth else -1,  # it counts the root
        min_examples=settings.min_samples_leaf,
        compute_oob_performances=False,
        num_threads=1,
        random_seed=seed + 1,
        **leaves if settings.max_leaf_nodes else {},
    )
    model = learner.train(x | {"y": y} | ({} if exposure is None else {"w": exposure}), verbose=0)
    return lambda x: model.predict(x, num_threads=1)


def fit_lightgbm(case: Case, data: Data, x: Any, seed: int) -> Predict:
    """It draws without replacement, so it gets a bootstrap's share of distinct rows.

    In `rf` mode a leaf is one Newton step, which is the leaf's mean under squared error only.
    """
    parameters = {
        "boosting": "rf",
        "objective": "regression",
        "bagging_fraction": _distinct(case),
        "feature_fraction_bynode": _share(case, data),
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
    XGBOOST: fit_xgboost,
    ONEDAL: fit_onedal,
    YDF: fit_ydf,
}
