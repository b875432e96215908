"""Made-up tables, and quick studies of them."""

import json

import numpy as np
import polars as pl

from bagstudy.pipeline import layout
from bagstudy.starter import made_up_portfolio

PORTFOLIO = pl.read_csv(made_up_portfolio(4000))
CLAIMS = {
    "family": "poisson",
    "response": "claims",
    "exposure": "exposure",
    "features": ["age", "power", "region"],
}
NUMBERS = {"family": "normal", "response": "y", "features": ["x", "z"]}
NO_RIVALS = {"glm": False, "gam": False, "boosting": False}


def study(table, data, validation=(), **keys):
    """One small tree, no rivals and one repeat, unless the keys say otherwise."""
    table.write_parquet("table.parquet")
    return {
        "data": data | {"path": "table.parquet"},
        "learners": {"tree": {"max_depth": 3}},
        "bagging": {"trees": 10},
        "rivals": NO_RIVALS,
        "validation": {"repeats": 1} | dict(validation),
    } | keys


def noise(rows, seed=0):
    return pl.DataFrame(np.random.default_rng(seed).normal(size=(rows, 3)), schema=["x", "z", "y"])


def predictions():
    return pl.read_parquet(layout.predictions("study"))


def with_predictions(table):
    return (
        table.with_row_index("row", 1)
        .cast({"row": pl.Int64})
        .join(predictions(), on="row", how="left", maintain_order="left")
    )


def written_answer():
    return json.loads(layout.answer("study").read_bytes())
