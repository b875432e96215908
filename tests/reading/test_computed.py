"""A computed column gives what the same column in the file would give."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from bagstudy.errors import StudyError
from bagstudy.sources.reading.coding import read_dataset
from bagstudy.study.load import validate

RNG = np.random.default_rng(0)
BOOK = pl.DataFrame(
    {
        "policy": RNG.integers(100, 140, 80),
        "small": RNG.poisson(0.4, 80),
        "large": RNG.poisson(0.2, 80),
        "days": RNG.integers(30, 500, 80),
        "age": RNG.integers(18, 90, 80),
        "start": [f"{2020 + at % 4}-03-15" for at in range(80)],
    }
)
COLUMNS = {
    "tariff": "0.5 / Years",  # it stands before the column that it uses, in another case
    "claims": "small + large",
    "years": "days / 365",
    "band": "CASE WHEN age < 25 THEN '<25' WHEN age < 65 THEN '25+' ELSE '65+' END",
    "decade": "FLOOR(age / 10)",
    "year": "YEAR(start)",
    "household": "FLOOR(policy / 2)",
    "recent": "start >= '2022-01-01'",
}
age = pl.col("age")
WRITTEN = BOOK.with_columns(
    tariff=0.5 / (pl.col("days") / 365),
    claims=pl.col("small") + pl.col("large"),
    years=pl.col("days") / 365,
    band=pl.when(age < 25).then(pl.lit("<25")).when(age < 65).then(pl.lit("25+")).otherwise(pl.lit("65+")),
    decade=age // 10,
    year=pl.col("start").str.head(4),
    household=pl.col("policy") // 2,
    recent=pl.col("start") >= "2022",
)
DATA = {"path": "book.csv", "family": "poisson", "response": "claims", "exposure": "years"}


def read(table, holdout=None, time=None, **keys):
    table.write_csv("book.csv")
    data = validate({"data": DATA | {"features": ["band", "decade", "recent"]} | keys}).data
    return read_dataset(data, Path("book.csv"), ["household"], holdout, time, {"rivals.t.column": "tariff"})


@pytest.mark.parametrize("scheme", [{"holdout": "recent AND year > 2022"}, {"time": "year"}])
def test_it_serves_wherever_a_column_does(folder, scheme):
    keys = scheme | {"clip": {"years": [0, 1]}, "where": "YEARS > 0.2 AND band <> '<25'"}
    computed = read(BOOK, columns=COLUMNS, categorical=["decade"], **keys)
    written = read(WRITTEN, categorical=["decade", "band"], **keys)
    assert 40 < len(computed.rows) < 80
    assert computed.encoding == written.encoding
    assert computed.periods.labels == written.periods.labels
    for one, other in zip(computed.sample, written.sample, strict=True):
        if one is not None or other is not None:
            np.testing.assert_allclose(one, other, rtol=1e-14)
    np.testing.assert_array_equal(computed.rows, written.rows)
    np.testing.assert_array_equal(computed.held_out, written.held_out)


def test_markers_of_missing_apply_to_the_file_and_not_to_results(folder):
    table = BOOK.with_columns(age=pl.Series([-1, 40, *BOOK["age"][2:]]))
    found = read(table, columns=COLUMNS | {"gap": "age - 41"}, features=["gap"], missing=[-1])
    np.testing.assert_array_equal(found.sample.x[:2, 0], [np.nan, -1])


def test_rows_that_are_left_out_reach_no_formula_and_a_total_is_still_found(folder):
    total = BOOK.sum().with_columns(policy=None, age=None, start=pl.lit("all"))
    table = pl.concat([BOOK, total])
    with pytest.raises(StudyError, match=r"row 81\) holds a total"):
        read(table, columns=COLUMNS)
    assert len(read(table, columns=COLUMNS, where="age IS NOT NULL").rows) == 80


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"AGE": "days + 1"}, r"data.columns.AGE: the table already has"),
        ({"a": "b + 1", "b": "A * 2"}, r"(a needs b needs a|b needs a needs b), so it cannot"),
        ({"age": "age + 1"}, "age needs age.*a name that the file does not have"),
        ({"Band": "1"}, "are the same name"),
        ({"a": "age - AVG(age)"}, "data.columns.a: AVG does not depend on one row alone"),
        ({"a": "LAG(age) OVER (ORDER BY policy)"}, "does not depend on one row alone"),
        ({"a": "ROW_NUMBER()"}, "does not depend on one row alone"),
        ({"a": "RANDOM()"}, "does not depend on one row alone"),
        ({"a": "dais / 365"}, "data.columns.a: the table has no column 'dais'. Did you mean 'days'"),
        ({"years": "IF(days > 9, '1', '2')", "tariff": "1"}, "data.columns.years: the formula gives text"),
        ({"years": "days / 0", "tariff": "1"}, "an infinite 'years'"),
    ],
)
def test_a_mistake_gets_a_message(folder, columns, message):
    with pytest.raises(StudyError, match=message):
        read(BOOK, columns=COLUMNS | columns)


def test_a_word_among_a_formulas_numbers_is_named_with_its_line(folder):
    table = BOOK.with_columns(days=pl.Series(["12", "unknown", *map(str, BOOK["days"][2:])]))
    with pytest.raises(StudyError, match="'days' holds 'unknown' in line 3"):
        read(table, columns=COLUMNS)


@pytest.mark.parametrize(
    ("response", "columns"),
    [
        ("small", {"ratio": "Small / days"}),
        ("claims", {"claims": "small + large", "half": "claims / 2", "ratio": "half / days"}),
        ("any", {"any": "IF(small > 0, 1, 0)", "ratio": "small / days"}),
    ],
)
def test_a_feature_that_gives_away_the_response_is_refused(folder, response, columns):
    BOOK.write_csv("book.csv")
    data = {"path": "book.csv", "family": "poisson", "response": response, "features": ["age", "ratio"]}
    with pytest.raises(StudyError, match="'ratio' gives away the response"):
        read_dataset(validate({"data": data | {"columns": columns}}).data, Path("book.csv"))
