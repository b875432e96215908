"""The study files of the first release run, and their result tables keep their meaning."""

from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from running import estimates, run_steps
from tables import NO_RIVALS

from bagstudy.pipeline import layout
from bagstudy.study import syntax

RELEASED = Path(__file__).parent / "1"
NAMES = ["scenario", "train_size", "learner", "model", "replace", "fraction", "g", "trees", "measure"]


def study_file(name):
    study = syntax.parse((RELEASED / f"{name}.yaml").read_bytes())
    return study | (
        {"data": study["data"] | {"path": str(RELEASED / "table.csv")}} if "data" in study else {}
    )


def beside_the_released(name):
    """Each released row, with today's numbers in the columns that end in _now."""
    released, now = pl.read_csv(RELEASED / f"{name}-estimates.csv", infer_schema_length=None), estimates(name)
    assert now.columns == released.columns
    return released.join(now, on=NAMES, how="left", nulls_equal=True, suffix="_now")


def assert_unchanged(rows, column):
    assert len(rows) > 50
    assert rows[f"{column}_now"].to_list() == pytest.approx(rows[column].to_list(), rel=1e-9, abs=1e-14)


def test_the_scenarios_keep_their_estimates(folder):
    """Poisson trees are now balanced, unless the study says otherwise."""
    run_steps({"scenario": (study := study_file("scenario"))})
    rows = beside_the_released("scenario")
    assert rows["format_version_now"].null_count() == 0
    assert_unchanged(rows.filter(pl.col("scenario") != "claims"), "estimate")
    study["learners"]["tree"]["balance"] = False
    run_steps({"scenario": study})
    assert_unchanged(rows := beside_the_released("scenario"), "estimate")
    assert_unchanged(rows.filter(~pl.col("measure").str.contains("bias")), "se")  # floors of biases now add


def test_the_table_runs_as_it_was_written(folder):
    run_steps({"table": study_file("table")}, seed=2020)
    errors = beside_the_released("table").filter(measure="validation_error")
    assert errors["estimate_now"].null_count() == 0
    assert ((errors["estimate_now"] - errors["estimate"]).abs() < 2 * errors["se"]).all()


def test_the_table_keeps_its_errors_and_predictions(folder):
    study = study_file("table") | {"rivals": NO_RIVALS}
    study["learners"]["depth3"]["balance"] = False
    study["validation"] |= {"repeats": 1, "copies": "apart"}
    run_steps({"table": study}, seed=2020)
    rows = beside_the_released("table").filter(
        pl.col("model").is_in(["constant", "single", "member", "bagged"]),
        pl.col("measure").str.contains("(error|error_vs_single|error_vs_constant)$"),
        pl.col("measure") != "inner_validation_error",  # folds no longer have an inner split
    )
    assert_unchanged(rows, "estimate")
    assert_unchanged(rows, "se")
    released = pl.read_parquet(RELEASED / "table-predictions.parquet")
    kept = released.drop("glm", "chosen_single", "chosen_bag", "format_version")
    assert_frame_equal(pl.read_parquet(layout.predictions("table"))[kept.columns], kept, rel_tol=1e-12)
