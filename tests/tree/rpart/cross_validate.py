"""Writes cross_validated.json: what rpart's own cross-validation makes of the tables of `draw`. Needs R."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

TABLES, ROWS, FRESH = 300, 300, 500
SCRIPT = """
library(rpart); set.seed(1)
arguments <- commandArgs(TRUE); rows <- read.csv(arguments[1]); rows$d <- factor(rows$d)
for (one in split(rows, rows$table)) {
  train <- one[one$train == 1, ]; fresh <- one[one$train == 0, ]
  control <- rpart.control(cp = 0, minsplit = 10, minbucket = 5, xval = 10, maxsurrogate = 0)
  fit <- if (arguments[2] == "normal") rpart(y ~ a + b + c + d, train, control = control)
    else rpart(cbind(exposure, y) ~ a + b + c + d, train, method = "poisson", control = control)
  fit <- prune(fit, fit$cptable[which.min(fit$cptable[, "xerror"]), "CP"] * (1 + 1e-9))
  cat(sum(fit$frame$var == "<leaf>"), mean((predict(fit, fresh) - fresh$mean)^2), "\\n")
}
"""


def draw(family, table):
    """Training rows, and then fresh ones."""
    rng, size = np.random.default_rng(table), ROWS + FRESH
    a, b, c, d = *rng.random((3, size)), rng.integers(4, size=size)
    mean = np.exp(np.sin(5 * a) * (b > 0.3) + 0.6 * (d % 2))
    exposure = np.ones(size) if family == "normal" else rng.uniform(0.3, 1, size)
    y = rng.normal(mean, 1.5) if family == "normal" else rng.poisson(mean * exposure)
    columns = {"a": a, "b": b, "c": c, "d": d, "exposure": exposure, "y": y, "mean": mean}
    return pl.DataFrame(columns).with_columns(table=table, train=(np.arange(size) < ROWS) * 1)


if __name__ == "__main__":
    answers = {}
    for family in ("normal", "poisson"):
        with tempfile.TemporaryDirectory() as folder:
            pl.concat(draw(family, table) for table in range(TABLES)).write_csv(Path(folder, "rows.csv"))
            Path(folder, "fit.R").write_text(SCRIPT)
            printed = subprocess.check_output(["Rscript", "fit.R", "rows.csv", family], cwd=folder, text=True)
        leaves, errors = np.array(printed.split(), float).reshape(-1, 2).T.tolist()
        answers[family] = {"leaves": leaves, "squared_error": errors}
    Path(__file__).with_name("cross_validated.json").write_text(json.dumps(answers) + "\n")
