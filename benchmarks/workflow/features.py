"""What each feature of a study costs, at one size and at ten times that size."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from timing import INTERFACES, header, run, scratch, shipped

from bagstudy.pipeline import layout
from bagstudy.starter import made_up_portfolio

Study = dict[str, Any]
NO_RIVALS = {"rivals": dict.fromkeys(("glm", "gam", "boosting"), False)}
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{used.ru_utime + used.ru_stime:.1f} | {used.ru_maxrss / 1024:.0f}")
"""
ONE_TREE = {"learners": {"tree": {"max_depth": 6, "min_samples_leaf": 20}}}


def _table(folder: Path, family: str, features: pl.DataFrame, response: np.ndarray) -> Study:
    features.with_columns(y=response).write_parquet(folder / "table.parquet")
    return {
        "data": {"path": "table.parquet", "family": family, "response": "y", "features": features.columns}
    }


def many_levels(folder: Path, rows: int) -> Study:
    rng = np.random.default_rng(0)
    x, place = rng.random((rows, 4)), rng.integers(5000, size=rows)
    features = pl.DataFrame(x).with_columns(place=np.char.add("p", place.astype(str)))
    return (
        _table(folder, "poisson", features, rng.poisson(np.exp(x[:, 0] + np.sin(place) / 2 - 2))) | ONE_TREE
    )


def many_features(folder: Path, columns: int) -> Study:
    rng = np.random.default_rng(0)
    x = rng.random((10_000, columns))
    return _table(folder, "normal", pl.DataFrame(x), rng.normal(x[:, :5].sum(axis=1))) | ONE_TREE | NO_RIVALS


def ten_classes(folder: Path, rows: int) -> Study:
    rng = np.random.default_rng(0)
    x = rng.random((rows, 6))
    classes = (x @ rng.normal(0, 4, (6, 10)) + rng.gumbel(size=(rows, 10))).argmax(axis=1)
    classes[:200] = np.arange(200) % 10
    return _table(folder, "categorical", pl.DataFrame(x), np.char.add("c", classes.astype(str))) | NO_RIVALS


def cross_validated(folder: Path, rows: int) -> Study:
    return shipped("examples/scenario", train_sizes=[rows], replicates=10, learners={"tree": {"cp": "cv"}})


def sweep(folder: Path, settings: int) -> Study:
    leaves = list(range(1, settings + 1))
    return shipped("examples/scenario", replicates=20, learners={"tree": {"min_samples_leaf": leaves}})


def population(folder: Path, rows: int) -> Study:
    (folder / "portfolio.csv").write_bytes(made_up_portfolio(rows))
    return shipped("examples/tariff", train_sizes=[rows // 2], replicates=10)


FEATURES: dict[str, tuple[Callable[[Path, int], Study], int, str]] = {
    "three rivals, with a category of 5,000 levels": (many_levels, 10_000, "rows"),
    "importance and effects": (many_features, 10, "features"),
    "the search for a vote among ten classes": (ten_classes, 1000, "rows"),
    "`cp: cv`": (cross_validated, 500, "rows"),
    "a sweep": (sweep, 10, "settings"),
    "a population from a table": (population, 40_000, "rows"),
}


def features() -> Iterator[str]:
    yield header("a study with", "size", "CPU, s", "at ten times the size", "most memory, MB", "at ten times")
    for label, (study, size, unit) in FEATURES.items():
        used = []
        for scale in (1, 10):
            with scratch() as folder:
                used.append(run(folder, {"study": study(folder, scale * size)}))
        cells = [f"{each.cpu:.0f}" for each in used] + [
            f"{each.jobs['megabytes'].max():.0f}" for each in used
        ]
        yield f"| {label} | {size:,} {unit} | {' | '.join(cells)} |"


def predict() -> Iterator[str]:
    """With the model of the `init --data` study, from CSV to CSV."""
    yield header("rows", "CPU, s", "most memory, MB")
    with scratch() as folder:
        (folder / "portfolio.csv").write_bytes(made_up_portfolio())
        run(folder, {"study": shipped("examples/portfolio") | NO_RIVALS})
        for rows in (1, 500_000, 5_000_000):
            (folder / "new.csv").write_bytes(made_up_portfolio(rows))
            command = [
                INTERFACES["bagstudy run"][0],
                "predict",
                layout.model("study"),
                "new.csv",
                "-o",
                f"{rows}.csv",
            ]
            # A process inherits its parent's peak of memory, so a small one stands between.
            measured = subprocess.check_output(
                [sys.executable, "-c", _MEASURE, *command], cwd=folder, text=True
            )
            yield f"| {rows:,} | {measured.splitlines()[-1]} |"
