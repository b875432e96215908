"""Poisson trees against R's rpart: its stored answers, and its figures for the French portfolio."""

import json
import os
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import mean_poisson_deviance

from bagstudy import TreeRegressor, tree

ANSWERS = json.loads((Path(__file__).parent / "rpart" / "answers.json").read_text())
CASES = [(answer["table"], fit) for answer in ANSWERS for fit in answer["fits"]]


@pytest.mark.parametrize(("columns", "fit"), CASES)
def test_same_tree_as_rpart(columns, fit):
    x = np.column_stack([columns[name] for name in ("age", "power", "region", "fuel")])
    exposure = np.array(columns["exposure"])
    table = tree.prepare(x, columns["claims"] / exposure, exposure, levels=[0, 0, 7, 2])
    forest = tree.fit_counts(table, tree.Settings("poisson", balance=False, **fit["settings"]))
    rates = np.atleast_1d(fit["rates"])
    assert np.sum(forest.child == 0) == len(rates)
    np.testing.assert_allclose(tree.predict_mean(forest, tree.points(x)), rates[fit["leaf"]], rtol=1e-12)


@pytest.fixture(scope="module")
def french():
    if "BAGSTUDY_DATA" not in os.environ:
        pytest.skip("set BAGSTUDY_DATA to the folder that holds freMTPL2freq.csv.gz")
    path = Path(os.environ["BAGSTUDY_DATA"]) / "freMTPL2freq.csv.gz"
    frame = pl.read_csv(path, schema_overrides={"IDpol": pl.Float64})
    frame = frame.with_columns(pl.col("ClaimNb").clip(0, 4), pl.col("Exposure").clip(0, 1))
    samples = (frame.filter(Sample=name) for name in ("learn", "test"))
    return [(rows[:, "Area":"Region"], rows["ClaimNb"], rows["Exposure"]) for rows in samples]


@pytest.mark.parametrize(
    ("depth", "leaf", "split", "cp", "leaves", "deviances"),
    [
        (0, 1, 2, 0, 1, ["32.93518", "33.86149"]),
        (30, 10_000, 30_000, 0.003, 6, ["31.07469", "31.97508"]),
        (30, 10_000, 30_000, 0.0005, 12, ["30.84654", "31.79307"]),
        (30, 10_000, 30_000, 0, 34, ["30.70814", "31.69326"]),
        (5, 1000, 2000, 0, 29, ["30.67429", "31.65744"]),
        (8, 1000, 2000, 0, 137, ["30.25891", "31.55116"]),
    ],
)
def test_french_portfolio_to_the_last_digit(french, depth, leaf, split, cp, leaves, deviances):
    features, claims, exposure = french[0]
    model = TreeRegressor(
        "poisson", depth, min_samples_leaf=leaf, min_samples_split=split, cp=cp, balance=False
    )
    model.fit(features, claims / exposure, sample_weight=exposure)
    found = [mean_poisson_deviance(n, model.predict(x) * years.to_numpy()) for x, n, years in french]
    assert model.get_n_leaves() == leaves
    assert [f"{100 * deviance:.5f}" for deviance in found] == deviances
