"""A made-up portfolio, and the model that a quick study of it saves."""

import numpy as np
import polars as pl
from running import run_steps

from bagstudy import storage
from bagstudy.pipeline import layout

DATA = {
    "path": "book.csv",
    "family": "poisson",
    "response": "claims",
    "exposure": "years",
    "columns": {
        "years": "days / 365",
        "band": "IF(age < 30, 'young', 'old')",
        "new": "start >= '2024-01-01'",
    },
    "features": ["age", "value", "zone", "région", "band", "new"],
    "categorical": ["zone"],
    "clip": {"value": [None, 40], "years": [0, 1]},
    "where": "days > 40",
    "missing": [-1],
}
STUDY = {
    "data": DATA,
    "learners": {"tree": {"min_samples_leaf": 40}},
    "bagging": {"trees": 20},
    "rivals": {"glm": False, "gam": False, "boosting": False},
    "validation": {"repeats": 1},
}


def book(rows, seed=0):
    rng = np.random.default_rng(seed)
    age, zone, days = rng.integers(18, 81, rows), rng.integers(1, 5, rows), rng.integers(30, 400, rows)
    value = rng.uniform(1, 50, rows).round(2)
    rate = 0.3 + 15 / age + zone / 5 + value / 60
    return pl.DataFrame(
        {
            "policy": [f"{at:05}" for at in range(rows)],
            "claims": rng.poisson(rate * days / 365),
            "days": days,
            "age": age,
            "value": value,
            "zone": zone,
            "région": rng.choice(["Île", "north", "south"], rows),
            "start": rng.choice(["2023-06-01", "2024-02-01"], rows),
        }
    )


def save_model(table=None, seed=1, **changes):
    """Runs the study "book" in the current folder, and returns the record of its model."""
    (book(1500) if table is None else table).write_csv("book.csv")
    run_steps({"book": STUDY | changes | {"data": DATA | changes.get("data", {})}}, seed, rules=["fit_model"])
    return storage.load(layout.model_record("book"))
