"""A file as people save it gives the clean file's rows, or a message that names the cause."""

import gzip
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from running import plan, write_study

from bagstudy.data.splits import read_table
from bagstudy.errors import StudyError

RNG = np.random.default_rng(0)
CLEAN = pl.DataFrame(
    {
        "claims": RNG.poisson(0.5, 60),
        "years": RNG.uniform(0.1, 1, 60).round(12),
        "sum insured": RNG.integers(500, 3_000_000, 60),
        "age": [None, *RNG.integers(18, 80, 59).tolist()],
        "région": RNG.choice(["Île", "#2, north", "O'Hare"], 60),
    }
)
TEXT = CLEAN.write_csv()
DATA = {
    "family": "poisson",
    "response": "claims",
    "exposure": "years",
    "features": ["sum insured", "age", "région"],
}


def read(path="table.csv", validation=None, **keys):
    planned = plan(
        write_study("mine", {"data": DATA | {"path": path} | keys, "validation": validation or {}})
    )
    (spec,) = planned.tables.values()
    return read_table(spec.problem, spec.path)


def saved(content, name="table.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def assert_clean(table):
    order = np.argsort(table.rows)
    assert table.rows[order].tolist() == list(range(1, 61))
    assert table.sample.exposure[order].tolist() == CLEAN["years"].to_list()
    np.testing.assert_allclose((table.sample.y * table.sample.exposure)[order], CLEAN["claims"])
    np.testing.assert_array_equal(table.sample.x[order, :2], CLEAN.select("sum insured", "age").to_numpy())
    assert [table.labels["région"][int(code)] for code in table.sample.x[order, 2]] == CLEAN[
        "région"
    ].to_list()


def with_thousands(mark):
    return CLEAN.with_columns(
        pl.Series("sum insured", [f"{value:,}".replace(",", mark) for value in CLEAN["sum insured"]])
    )


def with_cell(column, value, row=4):
    table = CLEAN.with_columns(pl.col(column).cast(pl.String))
    table[row, column] = value
    return table.write_csv()


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        CLEAN.write_csv(separator="\t"),
        CLEAN.write_csv(quote_style="always", null_value="NA"),
        CLEAN.write_csv(separator=";", decimal_comma=True),
        with_thousands(",").write_csv(),
        with_thousands(".").write_csv(separator=";", decimal_comma=True),
        with_thousands("\u202f").write_csv(),
        "Motor portfolio\nexported today\n\n" + TEXT + "\n\n",
        "Motor portfolio,,,,\n,,,,\n" + TEXT + ",,,,\n",
        CLEAN.write_csv(separator=";").replace(";", " ; "),
        TEXT.replace("claims,years", "CLAIMS,Years") + "   \n",
    ],
    ids=lambda value: str(len(value)),
)
def test_csv_as_people_save_it(folder, content):
    assert_clean(read(saved(content)))


def test_other_formats(folder):
    assert_clean(read(saved(gzip.compress(TEXT.encode()), "table [1].csv.gz")))
    unused = {"wait": pl.duration(days=1), "tags": pl.concat_list("age")}
    CLEAN.with_columns(pl.col("région").cast(pl.Categorical), **unused).write_parquet("table.parquet")
    assert_clean(read("table.parquet"))
    with xlsxwriter.Workbook("table.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "see the next sheet")
        sheet = book.add_worksheet("Policies")
        sheet.write(1, 1, "Motor portfolio")
        for row, cells in enumerate([CLEAN.columns, *CLEAN.rows()], start=3):
            sheet.write_row(row, 1, ["NA" if cell is None else cell for cell in cells])
    assert_clean(read("table.xlsx"))
    with pytest.raises(StudyError, match=r"data\.sheet"):
        read("table.xlsx", sheet="Notes")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_asked_for_and_then_read(folder, encoding):
    with pytest.raises(StudyError, match=r"data\.encoding"):
        read(saved(TEXT.encode(encoding)))
    assert_clean(read(encoding=encoding))


def test_missing_markers(folder):
    assert_clean(
        read(saved(CLEAN.write_csv(null_value="-200,0", separator=";", decimal_comma=True)), missing=[-200])
    )
    assert_clean(read(saved(CLEAN.write_csv(null_value="?")), missing=["?"]))


def test_a_number_with_two_readings_needs_the_decimal_key(folder):
    saved(pl.DataFrame({"claims": [0, 1] * 10, "years": 1, "density": ["1.217", "54"] * 10}).write_csv())
    with pytest.raises(StudyError, match=r"data\.decimal: '1.217' in column 'density'"):
        read(features=["density"])
    assert read(features=["density"], decimal=",").sample.x.max() == 1217
    assert read(features=["density"], decimal=".").sample.x.max() == 54


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (with_cell("age", "unknown"), ["'age'", "'unknown'", "data.missing", "data.categorical"]),
        (with_cell("years", "0,5"), ["'years'", "'0,5'", "data.decimal"]),
        (CLEAN.with_columns(pl.format("{} €", "age").alias("age")).write_csv(), ["'age'", "€", "unit"]),
        (
            CLEAN.with_columns(région=pl.format("P{}", "sum insured")).write_csv(),
            ["'région'", "identifier", "data.features"],
        ),
        (TEXT.replace("age", "Ages", 1), ["data.features", "Did you mean 'Ages'"]),
        (CLEAN.with_columns(twin="age").write_csv().replace("twin", "age"), ["2 columns named 'age'"]),
        (TEXT + f"{CLEAN['claims'].sum()},31,,,Total\n", ["total of 'claims'"]),
        (TEXT + "1,0.5,100,20,Île,extra\n" + TEXT.split("\n", 1)[1], ["data.path"]),
        (TEXT[:-20], ["data.path"]),
        ("", ["data.path"]),
        (TEXT.split("\n")[0], ["no rows below its header"]),
        (with_cell("région", "ÎLE"), ["'ÎLE' and 'Île'", "data.categorical"]),
        (CLEAN.with_columns(age=None).write_csv(), ["'age' has no values"]),
    ],
    ids=lambda value: str(len(value)),
)
def test_a_faulty_file_gets_a_message(folder, content, words):
    with pytest.raises(StudyError) as caught:
        read(saved(content))
    assert all(word in str(caught.value) for word in words), caught.value


@pytest.mark.parametrize(
    ("column", "value", "what"),
    [
        ("years", "0", "a claim but no exposure"),
        ("claims", "-1", "a negative count"),
        ("claims", "NA", "no response"),
        ("years", "", "missing or negative exposure"),
    ],
)
def test_an_unusable_row_stops_the_run_with_the_line_that_leaves_it_out(folder, column, value, what):
    row = int(CLEAN["claims"].arg_max())
    where = "\"région\" <> 'nowhere'"
    with pytest.raises(StudyError, match=rf"1 row has .*{what} \(row {row + 1},") as caught:
        read(saved(with_cell(column, value, row)), where=where)
    line = str(caught.value).splitlines()[-1]
    Path("fixed.yaml").write_text(
        f"data:\n{line}\n  path: table.csv\n" + "".join(f"  {k}: {v}\n" for k, v in DATA.items()),
        encoding="utf-8",
    )
    (spec,) = plan("fixed.yaml").tables.values()
    assert spec.rows == 59


def test_rows_without_exposure_and_claims_are_left_out_and_counted(folder):
    row = int(CLEAN["claims"].arg_min())
    table = read(saved(with_cell("years", "0", row)))
    assert table.counts["without_exposure"] == 1
    assert set(range(1, 61)) - set(table.rows) == {row + 1}


def test_dates_in_a_condition(folder):
    dated = CLEAN.with_columns(start=pl.date(2024, pl.int_range(60) % 12 + 1, 1))
    dated.write_excel("table.xlsx")
    assert len(read("table.xlsx", where="start <= '2024-03-01'").rows) == 15
    saved(dated.write_csv(date_format="%d/%m/%Y"))
    with pytest.raises(StudyError, match="do not sort as text"):
        read(where="start <= '01/03/2024'")
    assert len(read(where="STRPTIME(start, '%d/%m/%Y') <= DATE '2024-03-01'").rows) == 15


def test_a_condition_that_misses_a_level_by_its_case_is_refused(folder):
    with pytest.raises(StudyError, match="both 'Île' and 'île'"):
        read(saved(TEXT), where="\"région\" <> 'île'")


def test_clip_where_holdout_and_numeric_categories(folder):
    table = read(
        saved(TEXT),
        {"holdout": '"sum insured" > 2e6'},
        clip={"years": [None, 0.5]},
        where="age >= 40",
        categorical=["age"],
    )
    kept = CLEAN.filter(pl.col("age") >= 40)
    assert table.sample.exposure.sum() == pytest.approx(kept["years"].clip(None, 0.5).sum())
    assert table.labels["age"] == [str(age) for age in sorted(set(kept["age"]))]
    assert (table.fold == 0).sum() == (kept["sum insured"] > 2e6).sum()
