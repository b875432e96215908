"""The tables and bags that are timed."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bagstudy.tree import Settings

HELD_OUT = 100_000


class Rows(NamedTuple):
    x: NDArray  # categories as codes
    y: NDArray  # over exposure
    exposure: NDArray | None = None


class Data(NamedTuple):
    train: Rows
    test: Rows
    categories: tuple[int, ...] = ()  # which columns


@dataclass(frozen=True)
class Case:
    name: str
    data: Callable[[], Data | None]  # None if its table is not at hand
    settings: Settings
    trees: int
    peers: tuple[str, ...]
    fraction: float = 1.0
    container: str = "numpy"
    sample: int | None = None  # the exact peers grow only so many trees, and their time is scaled up


def simulate(
    rows: int, columns: int, make: Callable, test: int = HELD_OUT, categories: tuple[int, ...] = ()
) -> Callable[[], Data]:
    def data() -> Data:
        rng = np.random.default_rng(rows + columns)
        return Data(
            make(rng, rng.random((rows, columns))), make(rng, rng.random((test, columns))), categories
        )

    return data


def linear(rng: np.random.Generator, x: NDArray) -> Rows:
    slopes = np.arange(1.0, 6)[: x.shape[1]]
    return Rows(x, rng.normal(x[:, :5] @ slopes))


def wavy(x: NDArray) -> NDArray:
    return np.sin(np.pi * x[:, 0] * x[:, 1]) + 2 * (x[:, 2] - 0.5) ** 2 + x[:, 3] + x[:, 4] / 2


def smooth(rng: np.random.Generator, x: NDArray) -> Rows:
    return Rows(x, rng.normal(wavy(x), 0.3))


def tied(rng: np.random.Generator, x: NDArray) -> Rows:
    steps = np.resize([3, 12, 40, 2, 500], x.shape[1])
    return smooth(rng, np.floor(x * steps) / steps)


def tidy(rng: np.random.Generator, x: NDArray) -> Rows:
    x[:, 0].sort()
    x[:, 5], x[:, 6:] = 1 - x[:, 0], 1.0
    return smooth(rng, x)


def many_levels(rng: np.random.Generator, x: NDArray) -> Rows:
    x[:, 5] = np.floor(1000 * x[:, 5])
    return Rows(x, rng.normal(wavy(x) + np.sin(x[:, 5] ** 2) / 2, 0.3))


def gappy(rng: np.random.Generator, x: NDArray) -> Rows:
    return smooth(rng, x)._replace(x=np.where(rng.random(x.shape) < 1 / 3, np.nan, x))


def counts(rng: np.random.Generator, x: NDArray) -> Rows:
    exposure = rng.uniform(0.1, 1, len(x))
    return Rows(x, rng.poisson(exposure * np.exp(wavy(x) - 2)) / exposure, exposure)


def costs(rng: np.random.Generator, x: NDArray) -> Rows:
    return Rows(x, rng.gamma(2, np.exp(wavy(x)) / 2))


def premiums(rng: np.random.Generator, x: NDArray) -> Rows:
    return Rows(x, rng.gamma(2 * rng.poisson(np.exp(wavy(x) - 2))))


def events(rng: np.random.Generator, x: NDArray) -> Rows:
    return Rows(x, (rng.logistic(size=len(x)) < 2 * wavy(x) - 3) * 1.0)


def lopsided(rng: np.random.Generator, x: NDArray) -> Rows:
    """Signs alternate along the first feature and sizes grow, so that splits peel off a few rows each.

    The sizes pass what a 32-bit float holds, so XGBoost and YDF refuse them.
    """
    return Rows(x, (-1.0) ** x[:, 0].argsort().argsort() * np.exp(100 * x[:, 0]))


def motor(rng: np.random.Generator, x: NDArray) -> Rows:
    x = np.floor(x * [2, 48, 2, 2]) + np.array([0, 18, 0, 0])
    rate = 0.1 * (1 + 0.1 * x[:, 0]) * (1 + 1 / np.sqrt(x[:, 1] - 17)) * (1 + 0.15 * x[:, 3])
    return Rows(x, rng.poisson(rate).astype(float))


def french() -> Data | None:
    if "BAGSTUDY_DATA" not in os.environ:
        return None
    frame = pl.read_csv(Path(os.environ["BAGSTUDY_DATA"]) / "freMTPL2freq.csv.gz", infer_schema_length=None)
    features = frame[:, "Area":"Region"]
    x = features.with_columns(pl.col(pl.String).rank("dense") - 1).to_numpy().astype(float)
    exposure = frame["Exposure"].clip(0, 1).to_numpy()
    y, learn = frame["ClaimNb"].clip(0, 4).to_numpy() / exposure, (frame["Sample"] == "learn").to_numpy()
    train, test = (Rows(x[rows], y[rows], exposure[rows]) for rows in (learn, ~learn))
    return Data(train, test, tuple(j for j, kind in enumerate(features.dtypes) if kind == pl.String))


SKLEARN, LIGHTGBM, RPART, RANGER = "scikit-learn", "LightGBM", "rpart", "ranger"
XGBOOST, ONEDAL, YDF = "XGBoost", "oneDAL", "YDF"
FORESTS = (SKLEARN, XGBOOST, ONEDAL, YDF)  # they take every limit; LightGBM needs one on the size
FIFTY, WHOLE = Settings(max_leaf_nodes=50), Settings()
THIRD, TENTH = (Settings(min_samples_leaf=5, max_features=share) for share in (1 / 3, 0.1))
unpruned = partial(Case, settings=WHOLE, trees=5, peers=(*FORESTS, RANGER))
deviance = partial(Case, trees=10, peers=(*FORESTS, LIGHTGBM))

CASES = [
    Case(
        "stumps, 800 × 1",
        simulate(800, 1, linear),
        Settings(max_depth=1),
        50,
        (*FORESTS, LIGHTGBM, RPART, RANGER),
    ),
    Case("50 leaves, 500 × 10", simulate(500, 10, linear), FIFTY, 50, (*FORESTS, LIGHTGBM)),
    Case("50 leaves, 5,000 × 10", simulate(5000, 10, linear), FIFTY, 50, (*FORESTS, LIGHTGBM)),
    Case(
        "motor, depth 5",
        simulate(100_000, 4, motor),
        Settings("poisson", 5, None, 20, 7, balance=False),
        200,
        (*FORESTS, LIGHTGBM, RPART),
        sample=20,
    ),
    Case(
        "French portfolio, depth 8",
        french,
        Settings("poisson", 8, None, 2000, 1000, balance=False),
        50,
        (*FORESTS, LIGHTGBM, RPART),
        sample=3,
    ),
    unpruned("unpruned, 100,000 × 20", simulate(100_000, 20, smooth), trees=2),
    unpruned("wide, 2,000 × 500", simulate(2000, 500, smooth, test=10_000)),
    Case(
        "5,000,000 × 5, depth 6",
        simulate(5_000_000, 5, smooth),
        Settings(max_depth=6),
        1,
        (*FORESTS, LIGHTGBM),
    ),
    unpruned("resamples of 2%, 200,000 × 8", simulate(200_000, 8, smooth), trees=50, fraction=0.02),
    unpruned(
        "resamples of 400%, 20,000 × 8", simulate(20_000, 8, smooth), fraction=4.0, peers=(SKLEARN, YDF)
    ),
    unpruned("heavy ties, 50,000 × 10", simulate(50_000, 10, tied)),
    unpruned("sorted and constant, 50,000 × 10", simulate(50_000, 10, tidy)),
    Case(
        "1,000 levels, 50,000 × 6",
        simulate(50_000, 6, many_levels, categories=(5,)),
        Settings(max_depth=10, min_samples_leaf=5),
        5,
        (*FORESTS, LIGHTGBM, RPART, RANGER),
    ),
    unpruned("a third missing, 30,000 × 8", simulate(30_000, 8, gappy), peers=(SKLEARN, XGBOOST, YDF)),
    deviance(
        "Poisson, 50,000 × 8",
        simulate(50_000, 8, counts),
        Settings("poisson", 7, None, 200, 100, balance=False),
        peers=(*FORESTS, LIGHTGBM, RPART),
    ),
    deviance("gamma, 50,000 × 8", simulate(50_000, 8, costs), Settings("gamma", 7, None, 200, 100)),
    deviance("Tweedie, 50,000 × 8", simulate(50_000, 8, premiums), Settings("tweedie", 7, None, 200, 100)),
    deviance("binomial, 50,000 × 8", simulate(50_000, 8, events), Settings("binomial", 7, None, 200, 100)),
    deviance(
        "200 trees, 5,000 × 10", simulate(5000, 10, smooth), Settings(max_depth=6), trees=200, sample=50
    ),
    deviance("1,000,000 × 10, depth 10", simulate(10**6, 10, smooth), Settings(max_depth=10), sample=4),
    deviance("forest, a third of 10,000 × 30", simulate(10_000, 30, smooth), THIRD, peers=FORESTS),
    deviance(
        "forest, a tenth of 2,000 × 300", simulate(2000, 300, smooth, test=10_000), TENTH, peers=FORESTS
    ),
    unpruned("lopsided, 5,000 × 3", simulate(5000, 3, lopsided, test=5000), peers=(SKLEARN, ONEDAL, RANGER)),
    unpruned("one tree, 10,000 × 8", simulate(10_000, 8, smooth), trees=1),
    unpruned("50 rows, one to predict", simulate(50, 5, smooth, test=1), trees=50),
    unpruned("pandas, 10,000 × 12", simulate(10_000, 12, smooth), container="pandas", peers=FORESTS),
    unpruned("polars, 10,000 × 12", simulate(10_000, 12, smooth), container="polars", peers=FORESTS),
]
