"""Importance and partial dependence, and the workbook that holds a study's findings."""

import zipfile

import numpy as np
import polars as pl
import pytest
from running import run_case, run_steps
from sklearn.inspection import partial_dependence
from tables import CLAIMS, NUMBERS, PORTFOLIO, noise, study, written_answer

from bagstudy import TreeRegressor
from bagstudy.measures.models import CHOSEN_SINGLE
from bagstudy.pipeline import layout


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_noise_with_a_thousand_levels_has_no_importance(folder, seed):
    codes = np.random.default_rng(seed).integers(1000, size=5000)
    table = noise(5000, seed).with_columns(y=pl.col("y") + 2 * pl.col("x"), z=pl.Series(codes))
    deep = {"tree": {"min_samples_leaf": 5}}
    case = run_case(study(table, NUMBERS | {"categorical": ["z"]}, learners=deep), seed)
    assert abs(case.importance["z"].value) < 3 * case.importance["z"].se
    assert case.importance["x"].value > 20 * case.importance["x"].se


def test_the_importance_of_a_step_is_twice_its_variance(folder):
    table = noise(4000).with_columns(y=pl.col("y") + 2 * (pl.col("x") > 0))
    found = run_case(study(table, NUMBERS, learners={"stump": {"max_depth": 1}})).importance["x"]
    assert abs(found.value - 2 * 1 / table["y"].var()) < 3 * found.se < 0.15


def test_partial_dependence_is_scikit_learns(folder):
    table = noise(600).with_columns(y=pl.col("y") + 2 * pl.col("x") * (pl.col("z") > 0))
    table = table.with_columns(late=pl.int_range(600) >= 450)
    case = run_case(study(table, NUMBERS, {"holdout": "late"}))
    x, y = table[:450].select("x", "z").to_numpy(), table[:450]["y"].to_numpy()
    tree = TreeRegressor(max_depth=3).fit(x, y)
    for j, name in enumerate("xz"):
        cells, ours = zip(*case.partial_dependence[name][CHOSEN_SINGLE], strict=True)
        theirs = partial_dependence(tree, x, [j], custom_values={j: [cell.typical for cell in cells]})
        assert ours == pytest.approx(theirs["average"][0], abs=1e-9)
        assert np.ptp(ours) > 0.1


def test_the_workbook_adds_up_and_runs_no_formula(folder):
    table = PORTFOLIO.with_columns(region="=1+" + pl.col("region"))
    run_steps({"study": study(table, CLAIMS, title="=2+2")}, rules=["write_workbook"])
    sheets = pl.read_excel(layout.workbook("study"), sheet_id=0)
    assert list(sheets) == ["Answer", "Models", "Importance", "Actual against expected"]
    assert sheets["Answer"].columns[0] == "=2+2"
    gains = [gain["estimate"] for gain in written_answer()["gain_over_constant"].values()]
    assert sheets["Models"]["Gain over a constant"].to_list() == pytest.approx(gains)
    regions = sheets["Actual against expected"].filter(Feature="region").sort("Level or band")
    sums = table.group_by("region").agg(pl.len(), pl.sum("exposure", "claims")).sort("region")
    assert regions["Level or band"].to_list() == sums["region"].to_list()
    assert regions.select("Rows", "Exposure", "Actual total").to_numpy() == pytest.approx(
        sums[:, 1:].to_numpy()
    )
    with zipfile.ZipFile(layout.workbook("study")) as book:
        assert not any(b"<f>" in book.read(name) for name in book.namelist())
