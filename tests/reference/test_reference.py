"""The full studies against values from R's rpart and scikit-learn, computed without this project's code."""

import re
from pathlib import Path

import polars as pl
import pytest
from running import estimates

from bagstudy.home import HOME
from bagstudy.pipeline import layout

REFERENCE = pl.read_csv(Path(__file__).with_name("estimates.csv"))
MODEL = ["study", "scenario", "train_size", "learner", "model", "replace", "fraction", "trees"]


def test_every_reference_value_is_met(full_run):
    """Within 4 combined standard errors. The reference's errors for friedman_hall leave out the choice of
    points, for which it allows a further 3% of that model's excess error."""
    ours = pl.concat(
        [estimates(name, full_run).with_columns(study=pl.lit(name)) for name in REFERENCE["study"].unique()],
        how="vertical_relaxed",
    )
    excess = pl.col("estimate").filter(pl.col("measure") == "excess_error").first().over(MODEL)
    allowed = 4 * (pl.col("se") ** 2 + pl.col("se_ours") ** 2).sqrt() + 0.03 * excess * (
        pl.col("study") == "friedman_hall"
    )
    both = REFERENCE.join(
        ours, on=[*MODEL, "measure"], how="left", nulls_equal=True, suffix="_ours", validate="1:1"
    )
    agrees = ((pl.col("estimate") - pl.col("estimate_ours")).abs() <= allowed).fill_null(False)
    assert both.filter(~agrees).rows() == []


def test_the_motor_residual_error_is_exact(full_run):
    truth = estimates("motor", full_run).filter(model="truth", measure="generalization_error")
    assert truth["estimate"].item() == pytest.approx(0.5794530926, abs=1e-10)


def test_every_estimate_has_a_standard_error(full_run):
    for name in ("motor", "learners", "illustration", "stumps", "friedman_hall"):
        assert estimates(name, full_run).select(
            pl.col("estimate", "se").is_finite().all(ignore_nulls=False)
        ).row(0) == (True, True)


def test_the_report_is_small_and_few_claims_stay_open(full_run):
    assert (full_run / layout.REPORT).stat().st_size < 5e6
    claims = pl.read_csv(full_run / layout.CLAIMS)
    assert claims["id"].n_unique() == 25
    assert (claims["verdict"] == "inconclusive").mean() < 0.15


def test_the_readme_has_the_runs_findings(full_run):
    readme = " ".join((HOME / "README.md").read_text(encoding="utf-8").split())
    report = (full_run / layout.REPORT).read_text(encoding="utf-8")
    assert re.search(r'<p class="lead">(.*?)</p>', report)[1] in readme
    claims = pl.read_csv(full_run / layout.CLAIMS)
    counts = dict(claims["verdict"].value_counts().rows())
    assert (
        "{reproduced} are reproduced, {contradicted} contradicted and {inconclusive} inconclusive".format(
            **counts
        )
        in readme
    )
    assert claims.filter(id="D12")[0, "note"] in readme.replace("`", "")
