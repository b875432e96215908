"""New rows get the same predictions from every format, dialect and frame."""

import os
import pty
import subprocess
import zipfile
from datetime import date
from pathlib import Path

import fastexcel
import numpy as np
import pandas as pd
import polars as pl
import pytest
from running import BAGSTUDY, bagstudy
from saving import book, save_model

from bagstudy import load, storage, tree
from bagstudy.errors import StudyError
from bagstudy.pipeline import layout, ownership
from bagstudy.pipeline.predict_command import predict
from bagstudy.scoring import writers
from bagstudy.scoring.new_rows import Dialect
from bagstudy.sources.partition import load_dataset
from bagstudy.sources.reading import delimited

NEW = book(60, seed=3).with_columns(pl.col("age").clip(19, 79), pl.col("value").clip(2))


@pytest.fixture
def score(folder, model_path):
    def run(table="new.csv", output="out.parquet", keep=(), model=model_path, **dialect):
        run.said = predict(model, Path(table), Path(output), keep, Dialect(**dialect))
        return pl.read_parquet(output) if output.endswith(".parquet") else Path(output)

    return run


def test_the_training_rows_are_encoded_as_the_study_encoded_them(score, model_path, monkeypatch):
    home = model_path.parents[2]
    dataset = load_dataset(home / storage.load(home / layout.summary("book"))[0].source.stored)
    monkeypatch.setattr(delimited, "_BATCH_CELLS", 2000)
    scored = score(home / "book.csv")
    assert scored["row"].to_list() == list(range(1, 1501))  # also those that `where` left out
    used = scored[dataset.rows - 1]
    expected = tree.predict_mean(load(model_path).forest, tree.points(dataset.sample.x))
    np.testing.assert_array_equal(used["prediction"], expected)
    np.testing.assert_allclose(used["expected_total"], expected * dataset.sample.exposure)
    assert used.select(pl.any_horizontal("unseen_level", "outside_range").sum()).item() == 0


DATED = NEW.with_columns(pl.col("start").str.to_date())
FILES = {
    "reversed.csv": lambda path: NEW.select(NEW.columns[::-1]).drop("claims").write_csv(path),
    "upper.csv": lambda path: NEW.rename(str.upper).write_csv(path),
    "floats.csv": lambda path: NEW.cast({"zone": pl.Float64}).write_csv(path),
    "commas.csv": lambda path: NEW.cast({"zone": pl.Float64}).write_csv(
        path, separator=";", decimal_comma=True
    ),
    "typed.parquet": lambda path: DATED.cast(
        {"zone": pl.Float64, "value": pl.Float32, "région": pl.Categorical}
    ).write_parquet(path),
    "text.parquet": lambda path: NEW.cast(pl.String).write_parquet(path),
    "book.xlsx": lambda path: DATED.write_excel(path),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_predictions_of_the_frame(score, model_path, name):
    FILES[name](name)
    scored = score(name)
    np.testing.assert_array_equal(scored["prediction"], load(model_path).predict(NEW))
    assert not scored["unseen_level"].any()


def test_pandas_gives_the_predictions_of_polars(model_path):
    model, table = load(model_path), NEW.with_columns(pl.col("age", "zone", "région", "start").shift())
    frame = pd.DataFrame(table.to_dict(as_series=False), index=range(60, 0, -1))
    typed = frame.astype({"age": "Int64", "zone": "category", "région": object, "start": "datetime64[s]"})
    mixed = frame.assign(zone=[None, *map(str, table["zone"][1:30]), *map(float, table["zone"][30:])])
    for each in (frame, typed, mixed):
        np.testing.assert_array_equal(model.predict(each), model.predict(table))
    with pytest.raises(StudyError, match="no column 'age'"):
        model.predict(frame.drop(columns="age"))


def test_unseen_levels_and_values_out_of_range_are_flagged_and_counted(score):
    odd = NEW.head(5).with_columns(
        zone=pl.Series([9, 1, 1, None, 1]),
        age=pl.Series([99, 17, -1, 40, 40]),
        value=pl.Series([5, 5, 5, 5, 900]),
    )
    odd.drop("days").write_csv("new.csv")
    scored = score()
    assert scored.columns == ["row", "prediction", "unseen_level", "outside_range"]
    assert scored["unseen_level"].to_list() == [True, False, False, False, False]
    assert scored["outside_range"].to_list() == [
        True,
        True,
        False,
        False,
        False,
    ]  # -1 is missing, 900 clipped
    assert all(words in score.said for words in ("1 (zone 1)", "2 (age 2)", "no expected total"))


def test_a_last_row_without_values_is_a_row_and_a_note_is_not(score):
    Path("new.csv").write_text(
        NEW.head(3).write_csv().replace("\n0", "\nP") + "P9,,,,,,,\nSource: us,,,,,,,\n"
    )
    assert score(keep=["policy"])["policy"].to_list() == ["P0000", "P0001", "P0002", "P9"]
    assert "1 footer" in score.said
    Path("new.csv").write_text(NEW.head(3).write_csv().replace("\n0", "\nFleet ") + "Fleet 9,,,,,,,\n")
    assert len(score()) == 4
    NEW.head(2).extend(NEW.clear(1)).write_parquet("new.parquet")
    assert len(score("new.parquet")) == 3


def test_the_studys_keys_settle_only_what_the_new_file_leaves_open(score):
    save_model(data={"decimal": "."})
    model = layout.model("book")
    row = "age;value;zone;région;start\n40;{};1;Île;2024-02-01\n"
    Path("new.csv").write_text(row.format("2,125"), encoding="cp1252")
    with pytest.raises(StudyError, match=r"^--encoding: new\.csv is not utf-8"):
        score(model=model)
    with pytest.raises(StudyError, match=r'could be 2125 or 2\.125.*--decimal ","'):
        score(model=model, encoding="cp1252")
    small = score(model=model, encoding="cp1252", decimal=",")["prediction"]
    Path("new.csv").write_text('age,value,zone,région,start\n40,"2,125",1,Île,2024-02-01\n', encoding="utf-8")
    assert score(model=model)["prediction"][0] > small[0]  # the study's separator, and so its mark


def test_a_decimal_mark_holds_for_later_batches(score, model_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BATCH_CELLS", 80)
    table = NEW.with_columns(value=pl.Series([2.5, *[3.125] * 59]))
    table.write_csv("new.csv", separator=";", decimal_comma=True)
    np.testing.assert_array_equal(score()["prediction"], load(model_path).predict(table))


def test_kept_text_stays_text(score):
    texts = ["=1+1", "007", "-5.5", "@x", "https://example.org", " padded ", "NA", "<r>x</r>", "{=1}"]
    table = NEW.head(9).with_columns(pl.Series("=note", texts), id=2**60 + 1, day=date(2024, 5, 1))
    table.write_parquet("new.parquet")
    keep = ["=note", "id", "day", "age"]
    assert score("new.parquet", keep=keep).select(keep).equals(table.select(keep))
    written = pl.read_csv(score("new.parquet", "out.csv", keep), infer_schema=False)
    assert written["'=note"].to_list() == ["'=1+1", "007", "-5.5", "'@x", *texts[4:]]
    assert written["prediction"].cast(pl.Float64).equals(pl.read_parquet("out.parquet")["prediction"])
    sheet = pl.DataFrame(fastexcel.read_excel(score("new.parquet", "out.xlsx", keep)).load_sheet(0))
    assert (sheet["=note"].to_list(), sheet[0, "id"], sheet[0, "age"]) == (
        texts,
        str(2**60 + 1),
        NEW[0, "age"],
    )
    assert b"</f>" not in zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")


def test_only_its_own_unchanged_output_is_replaced(score):
    NEW.write_csv("new.csv")
    Path("mine.csv").write_text("mine")
    Path("link.csv").symlink_to("new.csv")
    ownership.publish(Path("estimates.csv"), b"a study's")
    score(output="out.csv")
    score(output="out.csv", keep=["policy"])
    Path("out.csv").write_text("edited")
    for name in ("new.csv", "link.csv", "mine.csv", "estimates.csv", "out.csv"):
        before = Path(name).read_bytes()
        with pytest.raises(StudyError, match=r"is an input|did not write it"):
            score(output=name)
        assert Path(name).read_bytes() == before


@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_late_mistake_leaves_no_output(score, monkeypatch, output):
    monkeypatch.setattr(delimited, "_BATCH_CELLS", 80)
    Path("new.csv").write_text(NEW.write_csv() + "9,0,100,old,5,1,north,2024-02-01\n")
    with pytest.raises(StudyError, match="'age' holds 'old' in line 62"):
        score(output=output)
    assert os.listdir() == ["new.csv"]
    score(output=output, missing=["old"])


def test_too_many_rows_for_a_workbook_are_refused_before_any_is_read(score, monkeypatch):
    monkeypatch.setattr(writers, "SHEET_ROWS", 60)
    NEW.write_csv("new.csv")
    score(output="out.xlsx")
    Path("new.csv").write_text(NEW.write_csv() + "9,0,100,old,5,1,north,2024-02-01\n")
    with pytest.raises(StudyError, match="a workbook holds 60 rows"):
        score(output="out.xlsx")


def test_the_command_shows_its_progress_only_on_a_terminal(folder, model_path):
    NEW.write_csv("new.csv")
    words = ["predict", str(model_path), "new.csv", "--output", "out.csv", "--keep", "policy", "age"]
    assert bagstudy(*words).startswith("Wrote 60 rows to out.csv.")
    screen, terminal = pty.openpty()
    subprocess.run([*BAGSTUDY, *words], stderr=terminal, check=True)
    assert b"100% 60 rows" in os.read(screen, 4096)
    assert bagstudy(*words, "polisy", fails=True).startswith("Error: --keep: the table has no column")


def test_text_that_a_formula_would_narrowly_miss_is_refused(folder):
    save_model(
        data={
            "columns": {"years": "days / 365", "far": "région = 'north'"},
            "features": ["age", "zone", "far"],
        }
    )
    model = load(layout.model("book"))
    assert model.columns == ["age", "zone", "région"]
    with pytest.raises(StudyError, match="both 'North' and 'north'"):
        model.predict(pl.DataFrame({"age": [30], "zone": [1], "région": ["North"]}))


def test_a_level_in_another_case_matches_unless_its_feature_is_declared(score, model_path):
    NEW.with_columns(pl.col("région").str.to_uppercase() + ".").write_csv("new.csv")
    np.testing.assert_array_equal(score()["prediction"], load(model_path).predict(NEW))
    save_model(data={"categorical": ["zone", "région"]})
    assert score(model=layout.model("book"))["unseen_level"].all()


def test_a_row_of_totals_is_refused_but_a_level_named_total_is_not(score):
    Path("new.csv").write_text(NEW.write_csv() + "Total,70,13000,2900,1500,150,,\n")
    with pytest.raises(StudyError, match="line 62 holds a total"):
        score()
    Path("new.csv").write_text(NEW.write_csv() + "9,0,100,40,5,1,Total,2024-02-01\n")
    assert len(score()) == 61


def test_a_code_that_a_file_stores_as_a_number_matches_by_its_value(score):
    save_model(book(1500).with_columns(pl.col("zone").cast(pl.String).str.zfill(2)))
    NEW.write_parquet("new.parquet")
    NEW.write_csv("new.csv")
    assert not score("new.parquet", model=layout.model("book"))["unseen_level"].any()
    assert score("new.csv", model=layout.model("book"))["unseen_level"].all()


def test_a_row_without_a_usable_exposure_has_a_rate_but_no_total(score):
    NEW[:4].with_columns(days=pl.Series([365, -30, None, 0])).write_csv("new.csv")
    save_model(data={"clip": {}})
    scored = score(model=layout.model("book"))
    assert scored["expected_total"].to_list() == [pytest.approx(scored["prediction"][0]), None, None, 0]
    assert scored["prediction"].min() > 0
    assert "no expected total: 2." in score.said
