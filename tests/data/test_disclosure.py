"""Nothing in a report, or derived from it by subtraction, describes fewer than ten rows."""

from itertools import combinations

import numpy as np
import polars as pl
import polars.selectors as cs
import pytest
from running import run_case, run_steps
from tables import NO_RIVALS, NUMBERS, noise, study

from bagstudy.errors import StudyError
from bagstudy.measures.disclosure import Disclosure
from bagstudy.measures.groupings import Bands, Levels, settle
from bagstudy.pipeline import layout


def fewest_rows(cells):
    """By brute force: the fewest rows, below ten, that a combination of these [cell, row] sums describes.

    Rows that are in the same cells cannot be parted. A combination lives on a set of such kinds of row
    exactly when leaving that set out lowers the rank.
    """
    kinds, sizes = np.unique(np.array(cells, dtype=float), axis=1, return_counts=True)
    rank = np.linalg.matrix_rank(kinds)

    def search(chosen, rows):
        if (
            chosen
            and np.linalg.matrix_rank(np.delete(kinds, chosen, axis=1) if len(chosen) < len(sizes) else [0])
            < rank
        ):
            return rows
        later = range(chosen[-1] + 1 if chosen else 0, len(sizes))
        return min((search([*chosen, k], rows + sizes[k]) for k in later if rows + sizes[k] < 10), default=10)

    return search([], 0)


def test_the_brute_force_finds_a_difference_of_cells():
    rows = np.arange(40)
    assert fewest_rows([rows < 40, rows < 20, rows < 23]) == 3
    assert fewest_rows([rows < 40, rows < 20, rows % 2]) == 10


@pytest.mark.parametrize("seed", range(20))
def test_admitted_cells_leave_ten_rows(seed):
    rng = np.random.default_rng(seed)
    first = rng.choice(4, 70, p=[0.45, 0.3, 0.2, 0.05])
    partitions = [
        first,
        np.where(rng.random(70) < 0.1, rng.integers(0, 4, 70), first),
        rng.integers(0, 2, 70),
    ]
    disclosure, offered, shown = Disclosure(partitions), [], []
    for at in rng.integers(0, 3, 25):
        codes = rng.choice(4, rng.integers(1, 4), replace=False)
        offered.append(np.isin(partitions[at], codes))
        shown += [offered[-1]] * disclosure.admit(at, codes)
    assert np.linalg.matrix_rank(np.array(shown, dtype=float)) >= 2
    assert fewest_rows(offered) < fewest_rows(shown) == 10


def test_ample_cells_are_all_admitted():
    rows = np.arange(400)
    disclosure = Disclosure([rows % 10, rows // 40])
    assert all(disclosure.admit(at, [code]) for at in (0, 1) for code in range(10))


def test_two_cuts_that_differ_by_ten_rows_do_not_shut_out_the_other_cells():
    rows = np.arange(2000)
    disclosure = Disclosure([rows < 1000, rows < 1010, rows % 10])
    assert disclosure.admit(0, [0, 1])
    assert [disclosure.admit(at, [1]) for at in (0, 1)] == [True, False]
    assert all(disclosure.admit(2, [code]) for code in range(10))


@pytest.mark.parametrize("seed", range(20))
def test_the_cells_of_bands_and_levels_leave_ten_rows(seed):
    rng = np.random.default_rng(seed)
    held, x = np.arange(60), rng.integers(0, 5, 60).astype(float)
    nearly = np.where(rng.random(60) < 0.05, np.nan, x)
    groupings = [Bands(80, held, x), Bands(80, held, nearly), Levels(80, held, nearly // 2, list("abc"))]
    settle(groupings)
    cells = [np.isin(np.arange(80), rows) for grouping in groupings for _, rows in grouping.cells()]
    assert len(cells) > 3
    assert fewest_rows([np.ones(80), *cells]) == 10


def test_the_cells_of_a_study_leave_ten_rows(folder):
    """No fit sees a held-out response. So responses that are powers of two spell out each cell's rows."""
    table = noise(240).with_columns(y=pl.col("y") + 3 * pl.col("x"), held=pl.int_range(240) < 48)
    zones = pl.when(pl.int_range(240) == 0).then(pl.lit("own")).otherwise((pl.col("x") > 0).cast(pl.String))
    table = table.with_columns(zone=zones, twin=pl.col("x") + pl.col("z") / 10, tariff=pl.col("z").exp())
    data, members = NUMBERS | {"features": ["x", "twin", "zone"]}, []
    rivals = NO_RIVALS | {"glm": True, "tariff": {"column": "tariff"}}
    for start in (0, 24):
        powers = np.zeros(240)
        powers[start : start + 24] = 2.0 ** np.arange(24)
        rows = table.with_columns(y=pl.when("held").then(pl.Series(powers)).otherwise("y"))
        shown = run_case(study(rows, data, {"holdout": "held"}, rivals=rivals)).diagnostics
        panels = [shown.calibration, shown.features, shown.double_lift, shown.moves]
        cells = [cell for panel in panels for cells in panel.values() for cell in cells]
        members.append([round(cell.actual.value * cell.rows) >> np.arange(24) & 1 for cell in cells])
    members = np.hstack(members)
    assert members.sum(axis=1).tolist() == [cell.rows for cell in cells]
    assert np.linalg.matrix_rank(members) >= 3
    assert fewest_rows(members) == 10


def test_no_sums_in_the_figures_tables_differ_by_a_few_rows(folder):
    """One row has a level of its own, and one a missing number. Both stand out by their responses."""
    table = noise(300).with_columns(zone=(pl.col("x") > 0).cast(pl.String), side=(pl.col("x") > 0) * 1.0)
    table[0, "zone"], table[0, "y"], table[1, "side"], table[1, "y"] = "own", 1e5, None, 1e7
    run_steps({"study": study(table, NUMBERS | {"features": ["zone", "side", "z"]})}, report=True)
    tables = [pl.read_csv(path, infer_schema_length=None) for path in layout.FIGURES.glob("*.csv")]
    cells = pl.concat(
        each.select(rows="Rows", estimate=cs.by_name("y", "Mean y", require_all=False))
        for each in tables
        if "Rows" in each.columns
    ).drop_nulls()
    assert len(cells) > 10
    assert cells["rows"].min() >= 10
    sums = set((cells["rows"] * cells["estimate"]).to_list())
    differences = np.array([abs(a - b) for a, b in combinations(sums, 2)])
    assert np.abs(differences[:, None] - [1e5, 1e7]).min() > 0.01


@pytest.mark.parametrize("few", ["first", "last"])
def test_too_few_rows_on_one_side_of_the_periods_are_refused(folder, few):
    """The table's mean, less that of the held-out rows, is that of the others."""
    table = noise(100).with_columns(year=2000 + (pl.int_range(100) >= (9 if few == "first" else 91)))
    with pytest.raises(StudyError, match=r"validation\.time: .* 9 rows.*at least 10"):
        run_case(study(table, NUMBERS, {"time": "year"}))


def test_a_small_period_is_merged(folder):
    years = np.repeat([2000, 2001, 2002, 2003, 2004, 2005], [40, 40, 40, 40, 3, 40])
    case = run_case(study(noise(203).with_columns(year=years), NUMBERS, {"time": "year"}))
    assert sorted(cell.rows for cell in case.diagnostics.periods) == [40, 43]
