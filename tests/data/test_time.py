"""Validation in time."""

import numpy as np
import polars as pl
import pytest
from running import run_case
from tables import NO_RIVALS, predictions, study, with_predictions, written_answer

DATA = {"family": "poisson", "response": "claims", "features": ["x"]}


def panel(seed=0, last=1.0):
    """Six years, in no order. The last one's frequency is multiplied."""
    rng = np.random.default_rng(seed)
    x, year = rng.uniform(size=9000), rng.integers(2002, 2008, 9000)
    return pl.DataFrame(
        {"x": x, "year": year, "claims": rng.poisson((0.2 + x) * np.where(year == 2007, last, 1))}
    )


def run(table):
    return run_case(study(table, DATA, {"time": "year", "folds": 2}, rivals=NO_RIVALS | {"glm": True}))


def test_each_later_period_is_predicted_from_all_before_it(folder):
    case, rows = run(table := panel()), with_predictions(table)
    assert rows.filter(pl.col("year") < 2005)["constant"].is_null().all()
    for year, cell in zip((2005, 2006, 2007), case.diagnostics.periods, strict=True):
        earlier, period = rows.filter(pl.col("year") < year), rows.filter(year=year)
        assert period["constant"].to_numpy() == pytest.approx(earlier["claims"].mean())
        assert (cell.label, cell.actual.value) == (str(year), pytest.approx(period["claims"].mean()))


def test_a_period_reaches_only_the_fits_of_later_ones(folder):
    choices, before = run(table := panel()).choices, predictions()
    assert (
        run(table.with_columns(pl.when(year=2006).then(5).otherwise("claims").alias("claims"))).choices
        == choices
    )
    same = [before.filter(fold=fold).equals(predictions().filter(fold=fold)) for fold in (1, 2, 3)]
    assert same == [True, True, False]


@pytest.mark.parametrize("last", [0.75, 1.3])
def test_a_planted_drift_is_named(folder, last):
    (drift,) = run(panel(last=last)).drifts
    assert written_answer()["drift"] == ["2007"]
    assert drift.share == pytest.approx(last - 1, abs=3 * drift.actual.se / drift.expected)


def test_drift_is_seldom_named_where_there_is_none(folder):
    """At a rate of 5%, more than three of twenty would happen less than once in fifty."""
    assert sum(bool(run(panel(seed)).drifts) for seed in range(20)) <= 3
