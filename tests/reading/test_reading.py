"""A file as people save it gives the clean file's rows, or a message that names the cause."""

import gzip
import io
import tempfile
import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from running import levels

from bagstudy.errors import StudyError
from bagstudy.sources.reading.coding import read_dataset
from bagstudy.sources.reading.files import open_cells
from bagstudy.study import limits
from bagstudy.study.load import load_study, validate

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
    study = validate({"data": DATA | {"path": path} | keys, "validation": validation or {}})
    return read_dataset(study.data, Path(path), study.validation.group, study.validation.holdout)


def saved(content, name="table.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def assert_clean(table):
    order = np.argsort(table.rows)
    assert table.rows[order].tolist() == list(range(1, 61))
    assert table.sample.exposure[order].tolist() == CLEAN["years"].to_list()
    np.testing.assert_allclose((table.sample.y * table.sample.exposure)[order], CLEAN["claims"])
    np.testing.assert_array_equal(table.sample.x[order, :2], CLEAN.select("sum insured", "age").to_numpy())
    assert [levels(table)["région"][int(code)] for code in table.sample.x[order, 2]] == CLEAN[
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
        "sep=;\n" + CLEAN.write_csv(separator=";"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", ",\n"),
        TEXT.replace("\n", ",\n", 1),
        TEXT.replace("\n", ",\n").replace(",\n", "\n", 1),
        TEXT.replace("sum insured", '"sum\ninsured"'),
        '# The 17" file, of claims and years\n"Motor\n' + TEXT + "# end\nSource: claims system, Paris\n",
        CLEAN.with_row_index("n", 1).write_csv(separator="\t").removeprefix("n\t"),
        CLEAN.with_columns(note=pl.lit('a "new" roof,\n\nand more')).write_csv(),
        CLEAN.with_columns(note=pl.lit('rims 17" wide'))
        .write_csv()
        .replace('"rims 17"" wide"', 'rims 17" wide'),
        CLEAN.with_columns(note=pl.when(pl.col("claims") > 0).then(1)).write_csv().replace(",\n", "\n"),
        CLEAN.select(pl.int_range(7, 67).cast(pl.String), pl.all())
        .write_csv(quote_style="non_numeric")
        .removeprefix('"literal",'),
        CLEAN.with_columns(cover=pl.Series(["Total", "Partial"] * 30)).write_csv(),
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
        (with_cell("age", "unknown"), ["'age'", "'unknown'", "line 6", "data.missing", "data.categorical"]),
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
    assert len(read_dataset(load_study(Path("fixed.yaml")).data, Path("table.csv")).rows) == 59


def test_rows_without_exposure_and_claims_are_left_out_and_counted(folder):
    row = int(CLEAN["claims"].arg_min())
    table = read(saved(with_cell("years", "0", row)))
    assert table.counts.without_exposure == 1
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
        where="age >= 30",
        categorical=["age"],
    )
    kept = CLEAN.filter(pl.col("age") >= 30)
    assert table.sample.exposure.sum() == pytest.approx(kept["years"].clip(None, 0.5).sum())
    assert levels(table)["age"] == [str(age) for age in sorted(set(kept["age"]))]
    assert table.held_out.sum() == (kept["sum insured"] > 2e6).sum()


LINES = TEXT.splitlines(keepends=True)


def with_line(number, line):
    return "".join([*LINES[: number - 1], line + "\n", *LINES[number - 1 :]])


def sums(rows):
    return f"{rows['claims'].sum()},{rows['years'].sum()}"


def test_lines_that_are_no_rows_are_counted(folder):
    content = "Motor\n\n" + with_line(9, "").replace(LINES[20], LINES[0] + LINES[20]) + ",,,,\nEnd\nof file\n"
    table = read(saved(content))
    assert table.counts == (60, 0, 0, 2, 2, 3)
    assert table.rows.tolist() == [*range(1, 20), *range(21, 62)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_line(9, "# checked up to here"), "line 9 .* is no row"),
        (with_line(9, "Page 2"), "line 9 .* is no row"),
        (with_line(9, "1,0.5,100,Île"), "line 9 .* has 4 cells"),
        (with_line(9, "1,0.5,100,20,Île,"), "line 9 .* has 6 cells"),
        (with_line(9, "years,claims,sum insured,age,région"), "line 9 .* second header"),
        (with_line(9, '1,0.5,100,20,"Île'), "line 9 .* opens a quote"),
        (with_line(61, '1,0.5,100,20,"Île'), "line 61 .* opens a quote"),
        ('claims,years,sum insured,age,région\n1,1,1,1,"a\n' + "1,1,1,1,a\n" * 20_000, "line 2 .* quote"),
        (with_line(1, "1,0.5,100,20,Île"), "line 1 .* above the header"),
        (
            TEXT.replace(",région", ",région,x").replace("\n", ",1,2\n").replace("x,1,2", "x"),
            "line 2 .* 7 cells",
        ),
        (with_line(2, sums(CLEAN) + ",5,5,Île"), "line 2 .* total"),
        (with_line(30, sums(CLEAN) + ",5,5,Île"), "line 30 .* total"),
        (with_line(32, sums(CLEAN[:30]) + ",,,"), "line 32 .* total"),
        (with_line(32, sums(CLEAN[20:30]) + ",,,Subtotal"), "line 32 .* total"),
        (CLEAN.with_row_index("n").write_csv() + "60", "line 62 .* has 1 cells"),
        (TEXT + "60,1,,,\n", "line 62 .* summary"),
        (
            CLEAN.with_row_index("n", 1).with_columns(x=1).write_csv().replace(",x", "", 1),
            "line 2 .* 7 cells",
        ),
        (TEXT + "1,0.5,100,40,Average\n", "line 62 .* summary"),
    ],
    ids=lambda value: value[:24],
)
def test_any_other_line_stops_the_run_with_its_number(folder, content, message):
    with pytest.raises(StudyError, match=message):
        read(saved(content))


def test_subtotals_of_small_groups_without_a_label(folder):
    groups = [rows.write_csv(include_header=False) + sums(rows) + ",,,Île\n" for rows in CLEAN.iter_slices(3)]
    with pytest.raises(StudyError, match=r"line 5 .* total"):
        read(saved(LINES[0] + "".join(groups)))


def test_a_total_is_found_among_the_chosen_rows_and_can_be_left_out(folder):
    saved(TEXT + sums(CLEAN) + ",5,99,Île\n")
    with pytest.raises(StudyError, match=r"line 62 .* total"):
        read(where="age > 40")
    assert len(read(where="age < 99").rows) == 59


def test_lines_are_accounted_for_across_batches(folder, monkeypatch):
    monkeypatch.setattr("bagstudy.sources.reading.delimited._BATCH_CELLS", 20)
    table = read(saved(with_line(7, "") + "note\n" * 12))
    assert_clean(table)
    assert (table.counts.empty_lines, table.counts.footer_lines) == (1, 12)
    with pytest.raises(StudyError, match=r"line 11 .* is no row"):
        read(saved(with_line(11, "Page 2")))


def test_cells_can_be_read_without_a_study(folder):
    with open_cells(Path(saved(TEXT)), {"AGE": "columns"}) as cells:
        ages = pl.concat(cells.batches)["AGE"]
    assert ages.to_list() == CLEAN["age"].cast(pl.String).to_list()


def zipped():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", TEXT)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), "xls workbook"),
        ("t.csv", gzip.compress(TEXT.encode()), "gzip"),
        ("t.sas7bdat", bytes(12) + b"\xc2\xea\x81\x60", "binary file"),
        ("t.csv.gz", gzip.compress(TEXT.encode())[:-30], "cannot be read"),
        ("t.xlsx", zipped(), "cannot be read"),
        ("t.xlsx", TEXT, "cannot be read"),
        ("t.parquet", TEXT, "cannot be read"),
    ],
    ids=lambda value: str(len(value)),
)
def test_another_format_is_named(folder, name, content, message):
    with pytest.raises(StudyError, match=rf"^data\.path: .*{message}"):
        read(saved(content, name))


def test_a_compressed_table_past_the_limit_is_refused_before_any_row_is_kept(folder, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr(limits, "ROWS", 100_000)
    damaged_end = gzip.compress(LINES[0].encode() + b"1,1,1,1,a\n" * 2_000_000)[:-30]
    with pytest.raises(StudyError, match="more than 100,000 rows"):
        read(saved(damaged_end, "t.csv.gz"))
    assert [path.name for path in folder.iterdir()] == ["t.csv.gz"]


def test_a_long_file_whose_rows_end_in_a_separator(folder):
    assert len(read(saved(LINES[0] + "".join(LINES[1:]).replace("\n", ",\n") * 500)).rows) == 30_000


def test_three_places_between_semicolons_need_the_decimal_key(folder):
    table = pl.DataFrame(
        {"claims": [0, 1] * 10, "years": 1, "value": ["77.175", "5.125"] * 10, "zone": "1.1"}
    )
    with pytest.raises(StudyError, match=r"data\.decimal: '77.175'"):
        read(saved(table.write_csv(separator=";")), features=["value", "zone"], categorical=["zone"])
    assert read(saved(table.write_csv()), features=["value"]).sample.x.max() == 77.175


def workbook(edit):
    with xlsxwriter.Workbook("table.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([CLEAN.columns, *CLEAN.rows()], start=2):
            sheet.write_row(row, 26, cells)
        edit(sheet)
    return "table.xlsx"


def test_text_in_a_sheet_follows_the_decimal_mark_and_numbers_do_not(folder):
    path = workbook(lambda sheet: sheet.write_column("AD4", ["1.234", 1.234, "2,5", 1 / 3e12]))
    assert read(path, decimal=",").sample.x[:4, 1].tolist() == pytest.approx(
        [1234, 1.234, 2.5, 1 / 3e12], rel=1e-15, abs=0
    )


def test_an_error_cell_in_a_used_column_is_named(folder):
    path = workbook(lambda sheet: sheet.write_formula("AD9", "=1/0", None, "#DIV/0!"))
    with pytest.raises(StudyError, match="'#DIV/0!' in line 9"):
        read(path)
    assert np.isnan(read(path, missing=["#DIV/0!"]).sample.x[5, 1])


@pytest.mark.parametrize("cells", ["AC9:AD9", "AA9:AA12"])
def test_a_number_in_merged_cells_is_refused(folder, cells):
    with pytest.raises(StudyError, match=f"{cells} are merged"):
        read(workbook(lambda sheet: sheet.merge_range(cells, 5)))


def test_notes_beside_a_table_are_not_its_rows(folder):
    assert_clean(read(workbook(lambda sheet: sheet.write_row("AH63", ["Total", 31]))))


def written(table, kind):
    getattr(table, f"write_{'excel' if kind == 'xlsx' else kind}")(f"table.{kind}")
    return f"table.{kind}"


KINDS = pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
TYPED = CLEAN.with_columns(
    day=pl.Series([date(2024, 1, 1) + timedelta(days) for days in range(60)]),
    moment=pl.Series([datetime(2024, 1, 1) + timedelta(hours=12 * half) for half in range(60)]),
    gone=pl.Series([True, False, False] * 20),
    zone=pl.Series([1, 2, 3, 10] * 15),
    post=pl.Series(["01234", "1234", "75001"] * 20),
    policy=pl.Series([str(2**53 + number // 15) for number in range(60)]),
    answer=pl.Series(["yes", "no"] * 30),
)


@KINDS
@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("day >= '2024-02-01'", 29),
        ("day >= '2024-02'", 29),
        ("DATE '2024-02-01' <= Day", 29),
        ("day BETWEEN '2024-01-11' AND '2024-02-10' AND EXTRACT(month FROM day) = 1", 21),
        ("day NOT IN ('2024-01-01', '2024-01-02')", 58),
        ("day LIKE '2024-01%'", 31),
        ("moment <= '2024-01-11'", 21),
        ("moment > '2024-01-11 12:00'", 38),
        ("gone <> TRUE", 40),
        ("NOT gone", 40),
        ("gone IS TRUE", 20),
        ("ZONE = 3", 15),
        ("zone IN ('3', '10')", 30),
        ("zone > 2", 30),
        ("post <> '01234'", 40),
        ("LEFT(post, 2) = '01'", 20),
        ("COALESCE(post, '') = '01234'", 20),
        ("answer || zone = 'yes3'", 15),
        ("policy = 9007199254740993", 15),
        ("policy IN (1, 9007199254740993)", 15),
        ("policy % 2 = 1", 30),
    ],
)
def test_a_condition_sees_values_as_what_they_are(folder, kind, where, rows):
    table = read(written(TYPED, kind), features=["zone"], categorical=["Zone"], where=where)
    assert len(table.rows) == rows


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("answer <> TRUE", "holds text, such as 'yes'"),
        ("post = 1234", "both '01234' and '1234'"),
        ("zone <> '3.0'", "holds '3', but not '3.0'"),
        ("zone > '2'", "holds numbers"),
        ("day > '01/02/2024'", "do not sort as text"),
    ],
)
def test_a_condition_that_would_miss_its_rows_is_refused(folder, where, message):
    with pytest.raises(StudyError, match=message):
        read(written(TYPED, "csv"), where=where)


@KINDS
def test_codes_are_never_numbers(folder, kind):
    path = written(TYPED, kind)
    table = read(path, {"group": "Policy"}, features=["zone", "post"], categorical=["zone", "post"])
    assert levels(table) == {"zone": ["1", "2", "3", "10"], "post": ["01234", "1234", "75001"]}
    assert table.sample.groups.tolist() == [number // 15 for number in range(60)]
    assert read(path, family="categorical", response="post", exposure=None).classes == levels(table)["post"]
    with pytest.raises(StudyError, match=r"both '01234' and '1234'.*data\.categorical"):
        read(path, features=["post"])


def test_classes_are_in_the_order_of_their_names_however_frequent(folder):
    for classes in (["b", "b", "a"], ["b", "a", "a"]):
        saved(CLEAN.with_columns(kind=pl.Series(classes * 20)).write_csv())
        table = read(family="categorical", response="kind", exposure=None)
        assert (table.classes, table.sample.y[0]) == (["a", "b"], 1)


def test_the_types_of_a_parquet_file(folder):
    table = TYPED.with_columns(
        pl.col("policy").cast(pl.Int64),
        rate=Decimal("1.125"),
        wait=timedelta(hours=36),
        tags=pl.concat_list("age"),
    )
    path = written(table, "parquet")
    chosen = read(path, features=["rate", "wait"], decimal=",", where="policy = 9007199254740993")
    assert chosen.sample.x.tolist() == [[1.125, 1.5]] * 15
    with pytest.raises(StudyError, match=r"data\.response: column 'tags' holds List"):
        read(path, response="tags")


@pytest.mark.parametrize(
    "keys", [{"features": ["Claims"]}, {"features": ["age", "AGE"]}, {"exposure": "Claims"}]
)
def test_one_column_cannot_pass_for_two_by_its_case(folder, keys):
    with pytest.raises(StudyError, match="are the same column"):
        read(saved(TEXT), **keys)


@pytest.mark.parametrize(("held", "refused"), [(9, True), (10, False), (50, False), (51, True)])
def test_a_holdout_holds_and_leaves_ten_rows(folder, held, refused):
    saved(CLEAN.with_row_index("n").write_csv())
    if refused:
        with pytest.raises(StudyError, match="at least 10"):
            read(validation={"holdout": f"n < {held}"})
    else:
        assert read(validation={"holdout": f"n < {held}"}).held_out.sum() == held


def responses():
    rng = np.random.default_rng(1)
    size = rng.uniform(0, 4, 2000)
    counts, cost = rng.poisson(0.2, 2000), rng.lognormal(7, 1.2, 2000)
    return pl.DataFrame(
        {
            "size": size,
            "cents": (counts * cost).round(2),
            "thousands": counts * cost / 1000,
            "whole": (counts * cost).round(),
            "severity": cost.round(),
            "large": rng.poisson(500 * np.exp(size)),
            "inflated": counts * np.where(size > 1, 20, 1),
        }
    )


@pytest.mark.parametrize("response", ["cents", "thousands", "whole", "severity"])
def test_amounts_are_not_counts(folder, response):
    with pytest.raises(StudyError, match=r"family: tweedie.*family: gamma"):
        read(written(responses(), "csv"), response=response, exposure=None, features=["size"])


@pytest.mark.parametrize("response", ["large", "inflated"])
def test_large_counts_are_counts(folder, response):
    path = written(responses(), "csv")
    table = read(path, {"holdout": "size > 1"}, response=response, exposure=None, features=["size"])
    assert table.sample.y.tolist() == responses()[response].to_list()
