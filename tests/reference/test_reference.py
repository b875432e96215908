"""The full studies against values from R's rpart and scikit-learn, computed without this project's code."""

import html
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
    # More replicates are no cure for a gap that lies at the margin, or for a bias that is not there.
    unexplained = ~pl.col("note").str.contains("so near the margin|can be told from 0")
    assert claims.filter(unexplained, verdict="inconclusive")["id"].to_list() in (
        [],
        ["S8"],
    )  # see docs/claims.md


def test_every_check_of_equality_rejects_a_wrong_pair(full_run):
    equalities = pl.read_csv(full_run / layout.CLAIMS).filter(kind="equality")
    rejections = pl.read_csv(full_run / layout.COMPARISONS).filter(verdict="rejected")
    assert len(equalities) > 20
    assert equalities.join(rejections, on=["id", "case"], how="anti").rows() == []


def test_the_readme_has_the_runs_findings(full_run):
    """Each of its sentences that holds a number stands in the report."""
    section = (HOME / "README.md").read_text(encoding="utf-8").split("## What the default run finds")[1]
    findings = " ".join(section[section.index("\n- ") : section.index("\n## ")].replace("\n- ", " ").split())
    page = (full_run / layout.REPORT).read_text(encoding="utf-8")
    report = " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())
    sentences = [each for each in re.split(r"(?<=\.) ", findings) if re.search(r"\d", each)]
    assert len(sentences) > 8
    assert [each for each in sentences if each not in report] == []
