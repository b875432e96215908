"""A formula is computed in floating point, from its row alone."""

import polars as pl
import pytest

from bagstudy.errors import StudyError
from bagstudy.study import formulas

ROW = pl.DataFrame({"x": [3], "x2": [0.125], "t": ["RANDOM() 12"], "count": [2], "a 1": [1]})


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("POWER(10, 12) * x / 1e12", 3),
        ("100000 * 100000", 1e10),
        ("10000000000000000 * 10000000000000000", 1e32),
        ("POWER(2, -1) + 1e-1 + 1E+1", 10.6),
        ("IF(x > 2, 2000000000, 1) * 2", 4e9),
        ("ROUND(x2 * 100000 * 100000 / 3, 1)", 416666666.7),
        ("-x^2 + 2 * x ^ 3 / 2^-1", 99),
        ("2^x^2 - (1 + 1)^(x + 1) - ABS (-2)^ABS(x) + 1e+1^2", 588),
        ("CASE WHEN (x - 1)^2 = 4 AND (x)^1 > 2 THEN (x + 1)^.5 ELSE 0 END^3", 8),
        ("IF(t = '^', 0, \"a 1\"^count + 4^-count^-1) -- ^", 1.5),
        ("x % 2 + MOD(7, 4)", 4),
        ("IF(x IN (1, 3) AND RIGHT(t, 2) = '12' AND SUBSTR(t, 1, 6) = 'RANDOM', 1, 0)", 1),
        ('count * "a 1" * LEAST(x, 5)', 6),
    ],
)
def test_floating_point(formula, value):
    assert formulas.evaluate(formula, ROW, "mean")[0] == pytest.approx(value, rel=1e-15)


@pytest.mark.parametrize(
    "formula",
    [
        "RANDOM() < 0.2",
        "x + random ( )",
        "x < YEAR(CURRENT_DATE)",
        "x < YEAR(NOW())",
        "x IN (1, 2) AND x > AVG(x)",
        "x / SUM(1)",
        "x / COUNT(*)",
        "ROW_NUMBER() OVER () < 9",
        "x IN (SELECT 1)",
    ],
)
def test_what_is_not_a_function_of_the_row_is_refused(formula):
    with pytest.raises(StudyError, match=r"^holdout: .* one row alone.*validation\.folds"):
        formulas.parse(formula, "holdout")


@pytest.mark.parametrize("formula", ["^2", "x^", "x * ^2", "(x^)", "x^(2", "x ^^ 2"])
def test_a_power_needs_both_sides(formula):
    with pytest.raises(StudyError, match=r"^mean: .*on both sides"):
        formulas.parse(formula, "mean")
