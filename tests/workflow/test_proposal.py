"""`bagstudy init --data TABLE`."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml
from running import bagstudy, plan

from bagstudy.errors import StudyError
from bagstudy.starter import write_for_table
from bagstudy.study.load import load_study

ROWS = 600


def book():
    rng = np.random.default_rng(3)
    years = np.minimum(rng.uniform(0.1, 1.5, ROWS), 1).round(2)
    claims = rng.poisson(0.4 * years)
    return pl.DataFrame(
        {
            "PolicyNo": rng.permutation(ROWS) // 2 * 37,
            "v1": np.arange(ROWS) + 1000,
            "v2": [f"K{number:x}" for number in rng.permutation(ROWS) + 5000],
            "start": [f"2024-{1 + row % 12:02}-{1 + row % 27:02}" for row in range(ROWS)],
            "age": np.where(rng.random(ROWS) < 0.05, -999, rng.integers(18, 80, ROWS)),
            "zone": rng.integers(1, 6, ROWS),
            "sum insured": rng.integers(5_000, 90_000, ROWS),
            "prior_claims": rng.poisson(0.5, ROWS),
            "fuel": rng.choice(["petrol", "diesel"], ROWS),
            "v3": years,
            "NumClaims": claims,
            "v4": (claims * rng.gamma(2, 500, ROWS)).round(2),
            "v5": np.where(claims > 0, "yes", "no"),
            "set": rng.choice(["train", "test"], ROWS),
            "currency": "EUR",
        }
    )


def proposed(table, response=None, **dialect):
    said = write_for_table(Path(table), "study.yaml", response, None, **dialect)
    assert "would stop" not in said
    return load_study(Path("study.yaml")), said


WRITERS = {
    "book.csv": lambda table, path: table.write_csv(path),
    "book.txt": lambda table, path: Path(path).write_text(
        "Motor book, 2024\n\n" + table.write_csv(separator=";", decimal_comma=True)
    ),
    "book.parquet": lambda table, path: table.with_columns(notes=[[1]]).write_parquet(path),
    "book.xlsx": lambda table, path: table.write_excel(path, position="B3"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_no_identifier_or_leak_is_a_feature_and_each_guess_is_marked(folder, name):
    WRITERS[name](book(), name)
    study, said = proposed(name)
    data, text = study.data, Path("study.yaml").read_text()
    assert (data.response, data.exposure, data.family) == ("NumClaims", "v3", "poisson")
    assert data.features == ["age", "zone", "sum insured", "prior_claims", "fuel"]
    assert (data.categorical, data.missing, study.validation.group) == (["zone"], [-999], ["PolicyNo"])
    for key in ("response", "exposure", "family", "missing", "categorical", "group"):
        assert "# GUESS, because" in text.partition(f"\n  {key}: ")[0].rpartition("\n\n")[2]
        assert f"\n  {key}: " in said
    for column in ("PolicyNo", "v1", "v2", "start", "v4", "v5", "set", "currency"):
        assert f"# - {column} # Left out, because" in text
        assert f"\n  {column}, because" in said
    assert plan("study.yaml").studies["study"].source.shape.features == 5


@pytest.mark.parametrize(
    ("response", "family", "exposure", "leaks"),
    [
        ("v4", "tweedie", None, {"NumClaims", "v5"}),
        ("v5", "binomial", None, {"NumClaims", "v4"}),
        ("AGE", "normal", None, set()),
    ],
)
def test_the_other_guesses_follow_a_response_that_is_named(folder, response, family, exposure, leaks):
    book().drop("v3").write_csv("book.csv")
    study, said = proposed("book.csv", response)
    assert (study.data.family, study.data.exposure) == (family, exposure)
    assert {"NumClaims", "v4", "v5"} - {response, *study.data.features} == leaks
    assert "response:" not in said


def test_a_column_that_is_computed_from_the_response_is_left_out(folder):
    x = np.random.default_rng(0).normal(size=200)
    y = x + np.random.default_rng(1).normal(size=200)
    pl.DataFrame({"x": x, "z": np.exp(y), "y": y}).write_csv("book.csv")
    assert proposed("book.csv")[0].data.features == ["x"]


@pytest.mark.parametrize("column", ["v3", "NumClaims"])
def test_one_bad_cell_changes_no_guess_and_is_named(folder, column):
    table = book().with_columns(pl.col(column).cast(pl.String))
    table[5, column] = "#REF!"
    table.write_csv("book.csv")
    said = write_for_table(Path("book.csv"), None, None, None)
    assert "response: NumClaims," in said
    assert "exposure: v3," in said
    assert f"a run would stop with this message:\n  column {column!r} holds '#REF!' in line 7" in said


def test_column_names_stay_text(folder):
    names = ["no", "null", "1e3", "007", "a: b", "#1", "- x", "[a]", "*a", "!!x", 'a"b\\', "é\x1b\x7f", "~"]
    rng = np.random.default_rng(0)
    columns = {name: rng.normal(size=60) for name in names} | {"text": ["a\n  seed: 1", "b\u2028x: 1"] * 30}
    pl.DataFrame(columns | {"id\nseed: 2": range(60), "true": rng.normal(size=60)}).write_csv("~a #b.csv")
    study, _ = proposed("~a #b.csv")
    assert (study.data.features, study.data.response, study.seed) == ([*names, "text"], "true", None)
    assert yaml.safe_load(Path("study.yaml").read_bytes())["data"]["features"] == [*names, "text"]
    plan("study.yaml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no line that names its columns"),
        (b"1,2\n3,4\n5,6\n", "no line that names its columns"),
        (b"x,y\n", "no rows below its header"),
        ("x,é\n1,2\n".encode("cp1252"), "--encoding: book.csv is not utf-8"),
        (b"x;y\n1.234;1\n5.678;2\n", '--decimal "."'),
    ],
)
def test_a_table_that_cannot_be_read_gets_a_message_and_no_file(folder, content, message):
    Path("book.csv").write_bytes(content)
    with pytest.raises(StudyError, match=message):
        proposed("book.csv")
    assert not Path("study.yaml").exists()


def test_the_command_names_the_file_after_the_table_and_replaces_nothing(folder):
    assert "there is no file book.csv" in bagstudy("init", "--data", "book.csv", fails=True)
    book().write_csv("book.csv")
    assert bagstudy("init", "--data", "book.csv").endswith("bagstudy run book.yaml\n")
    assert "exists already" in bagstudy("init", "--data", "book.csv", fails=True)
    bagstudy("init", "--data", "book.csv", "--response", "v4", "new/cost.yaml")
    assert load_study(Path("new/cost.yaml")).data.path == "../book.csv"


def test_an_exposure_that_is_not_found_and_a_tariff_are_named(folder):
    book().with_columns(tariff=pl.col("sum insured") / 1e5, v3=3 * pl.col("v3")).write_csv("book.csv")
    study, said = proposed("book.csv")
    assert study.data.exposure is None
    assert "No column was taken for the exposure" in said
    assert "rivals: {tariff: {column: tariff}}" in said
