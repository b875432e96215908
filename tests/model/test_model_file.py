"""`model.bag` gives back what was saved, and any other file gets a message."""

import hashlib
import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from saving import book

from bagstudy import load, tree
from bagstudy.errors import StudyError
from bagstudy.scoring.model_file import dumps
from bagstudy.tree.forest import CATEGORY


def refused(folder, content, message):
    (folder / "model.bag").write_bytes(content)
    with pytest.raises(StudyError, match=message):
        load("model.bag")


def test_loading_loses_no_byte(model_path):
    assert dumps(load(model_path)) == model_path.read_bytes()


def test_it_works_alone_and_without_scikit_learn(folder, model_path):
    (folder / "copy.bag").write_bytes(model_path.read_bytes())
    book(5).write_parquet("new.parquet")
    code = """import sys, bagstudy
assert "numpy" not in sys.modules
import polars
print(bagstudy.load("copy.bag").predict(polars.read_parquet("new.parquet")).tolist())
assert "sklearn" not in sys.modules"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str(load(model_path).predict(book(5)).tolist())


def test_a_cut_or_edited_file_is_refused(folder, model_path):
    content = model_path.read_bytes()
    for at in np.geomspace(30, len(content) - 1, 12).astype(int):
        refused(folder, content[:at], "is damaged")
        refused(folder, content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :], "is damaged")
    refused(folder, content.replace(b"format 2", b"format 3", 1), "format 3, from a newer bagstudy")


def test_other_files_are_not_unpacked(folder):
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model", bytes(10**7))
    for content in (b"", pickle.dumps([1]), (folder / "bomb.zip").read_bytes()):
        refused(folder, content, "is not a bagstudy model")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"nodes":', b'"nodes":99999999999999999999'),
        (b'"tie":null', b'"tie":1'),
        (b'"features"', b'"others"'),
        (b'{"model"', b"[" * 100_000),
        (b"days / 365", b"(SELECT 1 FROM read_csv('book.csv'))"),
        (b"days / 365", b"other / 365"),
        (b'"levels":["1",', b'"levels":['),
    ],
    ids=range(7),
)
def test_a_matching_checksum_does_not_vouch_for_the_description(folder, model_path, old, new):
    body = model_path.read_bytes()[:-32].replace(old, new, 1)
    refused(folder, body + hashlib.sha256(body).digest(), "is damaged")


@pytest.mark.parametrize(
    ("array", "place", "value", "message"),
    [
        ("child", "split", 10**6, "child outside"),
        ("child", "split", 2**32 - 1, "child outside"),
        ("child", "split", 1, "before itself"),
        ("child", "split", 5, "no parent, or several"),
        ("test", "split", 4000, "feature that"),
        ("test", "split", CATEGORY, "feature that"),
        ("number", "category", 1e9, "set of levels"),
        ("number", "category", -1, "set of levels"),
        ("number", "leaf", np.inf, "no number"),
        ("starts", "second", -5, "do not follow"),
        ("starts", "second", 10**9, "do not follow"),
    ],
)
def test_no_index_out_of_range_reaches_compiled_code(folder, model_path, array, place, value, message):
    model = load(model_path)
    forest = model.forest
    places = {"split": np.flatnonzero(forest.child)[1], "category": np.argmax(forest.test & CATEGORY)}
    getattr(forest, array)[(places | {"leaf": np.argmin(forest.child), "second": 1})[place]] = value
    refused(folder, dumps(model), message)


@pytest.mark.parametrize(
    ("leaves", "tie", "label"),
    [([0.6, 0.6, 0], 0, "yes"), ([0.5, 0.5, 1], 1, "no"), ([0.9, 0.4], 0, "no"), ([0.6, 0.1], 1, "yes")],
)
def test_members_of_a_family_with_classes_vote(folder, model_path, leaves, tie, label):
    model, none = load(model_path), np.zeros(len(leaves), np.uint32)
    starts, subsets = np.arange(len(leaves) + 1), model.forest.subsets[:0]
    voting = replace(
        model,
        description=model.description.model_copy(update={"classes": ["no", "yes"], "tie": tie}),
        forest=tree.Forest(starts, none, none, np.array(leaves, float), subsets, model.forest.levels),
    )
    (folder / "model.bag").write_bytes(dumps(voting))
    assert load("model.bag").predict(book(2)).tolist() == [label] * 2
    assert len(load("model.bag").predict(pl.DataFrame(schema=book(2).schema))) == 0
