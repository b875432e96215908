"""Which trees a study saves, how many, and what becomes of the file."""

from pathlib import Path
from types import SimpleNamespace

import jinja2
import numpy as np
import polars as pl
import pytest
from running import bagstudy, finished_rules, plan, write_study
from saving import STUDY, book, save_model

from bagstudy import load, storage, tree
from bagstudy.bagging import Resample
from bagstudy.errors import StudyError
from bagstudy.families import FAMILIES
from bagstudy.measures import models
from bagstudy.measures.answer import answer
from bagstudy.pipeline import layout
from bagstudy.report import findings, labels, page, wording
from bagstudy.scoring import final_fit
from bagstudy.sources.partition import load_dataset
from bagstudy.study import limits

MODEL = layout.model("book")
RIDGE = {"estimator": "sklearn.linear_model.Ridge"}
SIGNED = {"family": "normal", "response": "y", "exposure": None}


def sentences(record):
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(page.TEMPLATES), undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"percent": wording.percent, "counted": wording.counted}
    study = SimpleNamespace(name="book", model=record, case=storage.load(layout.summary("book"))[0])
    names = {"findings": findings, "models": models, "labels": labels, "answer": answer}
    return environment.get_template("model.html.j2").render(study=study, **names)


def signed(noise):
    return book(1500).with_columns(y=pl.col("age") - 50 + np.random.default_rng(1).normal(0, noise, 1500))


@pytest.mark.parametrize("is_signed", [False, True])
def test_another_seed_moves_new_predictions_as_little_as_claimed(folder, is_signed):
    table, data = (signed(20), SIGNED) if is_signed else (None, {})
    fresh, predictions = book(4000, seed=5), []
    for seed in (1, 2):
        record = save_model(table, seed, data=data, learners={"tree": {"min_samples_leaf": 15}})
        predictions.append(load(MODEL).predict(fresh))
    assert (record.basis, record.noise.cap, record.trees) == ("chosen_bag", None, load(MODEL).forest.trees)
    assert record.trees > 100
    assert 0.015 < record.noise.reached < 0.02
    size = table["y"].std() if is_signed else np.mean(predictions, axis=0)
    # The difference of two bags has √2 times the standard error of one.
    moves = np.abs(predictions[0] - predictions[1]) / np.sqrt(2) / size
    assert 0.01 < np.sqrt(np.mean(moves**2)) < 0.02
    assert np.mean(moves < 1.96 * 0.02) > 0.95
    assert ("standard deviation" in sentences(record)) == is_signed


def test_threads_change_no_byte(folder, monkeypatch, model_path):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    save_model()
    assert MODEL.read_bytes() == model_path.read_bytes()


@pytest.mark.parametrize(
    ("limit", "most", "cap"), [("MODEL_TREES", 60, "trees"), ("MODEL_BYTES", 30_000, "size")]
)
def test_a_cap_stops_it_and_is_reported(folder, monkeypatch, limit, most, cap):
    monkeypatch.setattr(limits, limit, most)
    record = save_model()
    forest = load(MODEL).forest
    assert 0.8 * most < {"trees": forest.trees, "size": sum(array.nbytes for array in forest)}[cap] <= most
    assert record.noise.cap == cap
    assert record.noise.reached > 0.02
    assert "reached the cap" in sentences(record)


def test_where_bagging_hurts_the_single_tree_is_saved(folder):
    table = signed(0.1)
    record = save_model(table, data=SIGNED, bagging={"trees": 20, "resamples": [{"fraction": 0.1}]})
    assert (record.basis, load(MODEL).forest.trees) == ("chosen_single", 1)
    used = table.filter(pl.col("days") > 40)
    assert load(MODEL).predict(used).mean() == pytest.approx(used["y"].mean())  # so it saw all the rows
    assert "bagging does harm" in sentences(record)


def test_beside_a_better_estimator_the_best_bag_of_trees_is_saved(folder):
    learners = {"stump": {"max_depth": 1}, "ridge": RIDGE, "deeper": {"max_depth": 2}}
    record = save_model(signed(1), data=SIGNED, learners=learners, bagging={"trees": 5})
    assert (record.basis, record.learner) == ("best_tree_bag", "deeper")
    assert "cannot be saved" in sentences(record)


def test_without_trees_the_earlier_model_is_withdrawn(folder):
    save_model(signed(1), data=SIGNED)
    assert MODEL.exists()
    record = save_model(signed(1), data=SIGNED, learners={"ridge": RIDGE}, bagging={"trees": 3})
    assert not MODEL.exists()
    assert "no saved model" in sentences(record)


def test_resamples_draw_whole_groups(folder):
    """Of two groups, half is one, so each member is the constant of one group."""
    save_model()
    dataset = load_dataset(storage.load(layout.summary("book"))[0].source.stored)
    halves = np.arange(len(dataset.rows)) % 2
    dataset = dataset._replace(sample=dataset.sample._replace(y=halves * 1.0, groups=halves))
    fitter = final_fit.whole_table(dataset, tree.Settings(), 1, 1)
    forest, _ = final_fit.steady_bag(fitter, FAMILIES["normal"], Resample(False, 0.5), 1)
    assert not forest.child.any()
    assert set(forest.number) == {0, 1}


def test_a_users_own_file_is_never_replaced(folder):
    save_model()
    MODEL.write_text("mine")
    with pytest.raises(StudyError, match=r"model\.bag"):
        plan("book.yaml").prepare()


def test_the_workflow_makes_a_deleted_model_again(folder):
    signed(1).write_csv("book.csv")
    study = STUDY | {
        "data": STUDY["data"] | SIGNED,
        "bagging": {"trees": 3},
        "validation": {"repeats": 1, "folds": 2},
    }
    write_study("book", study)
    write_study("other", study | {"learners": {"ridge": RIDGE}})
    command = (
        "run",
        "book.yaml",
        "other.yaml",
        "--verbose",
        "-c2",
        "--until",
        "fit_model",
        "record_no_model",
    )
    assert finished_rules(bagstudy(*command))["record_no_model"] == 1
    assert not Path(layout.model("other")).exists()
    content = MODEL.read_bytes()
    MODEL.unlink()
    assert finished_rules(bagstudy(*command)) == {"fit_model": 1}
    assert MODEL.read_bytes() == content
