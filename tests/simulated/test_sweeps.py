import numpy as np
import polars as pl
import pytest
from running import LINE, estimates, run_case, run_steps
from scipy import stats

from bagstudy.errors import StudyError
from bagstudy.measures.effects import effects
from bagstudy.pipeline import batches, layout
from bagstudy.study.load import validate
from bagstudy.study.sweeps import Swept

KNN = "sklearn.neighbors.KNeighborsRegressor"


def test_a_list_in_place_of_a_number_names_each_combination():
    study = validate(
        LINE
        | {
            "scenarios": {"line": {"family": "normal", "mean": "x", "sd": ["1/3", 2.0]}},
            "learners": {"tree": {"max_depth": [2, None], "cp": [0, 1e-5]}, "plain": {}},
        }
    )
    assert list(study.scenarios) == ["line[sd=0.333333]", "line[sd=2]"]
    assert list(study.learners) == [
        *(f"tree[max_depth={depth},cp={cp}]" for depth in (2, "null") for cp in (0, "1e-05")),
        "plain",
    ]
    assert study.learners["tree[max_depth=null,cp=1e-05]"].tree.cp == 1e-5
    assert all(str(Swept.of(name)) == name for name in [*study.learners, "odd[1]"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learners": {"t": {"max_depth": []}}}, "t.max_depth, the list is empty"),
        ({"learners": {"t": {"max_depth": [2, 2.0]}}}, "stands twice"),
        ({"learners": {"t": {"max_depth": [2, 0]}}}, r"learners.t\[max_depth=0\].max_depth"),
        ({"learners": {"t": {"max_depth": [[1, 2]]}}}, "a sweep lists numbers"),
        ({"learners": {"t": {key: [*range(1, 999)] for key in ("cp", "shrink")}}}, "the limit"),
        ({"learners": {"t": {"bagged": False}}}, "first learner"),
        ({"replicates": {50: 10}}, "one for each of train_sizes: {60: 100}"),
        ({"replicates": 1}, "^replicates: should be at least 2"),
    ],
)
def test_a_wrong_sweep_names_its_cause(change, message):
    with pytest.raises(StudyError, match=message):
        validate(LINE | change)


def test_a_swept_learner_gives_the_numbers_of_one_that_is_written_out(folder):
    ridge = {"estimator": "sklearn.linear_model.Ridge", "params": {"alpha": [0.5, 50]}}
    case = run_case(
        LINE
        | {
            "learners": {
                "knn": {"estimator": KNN, "params": {"n_neighbors": [3, 9]}},
                "nine": {"estimator": KNN, "params": {"n_neighbors": 9}},
                "pipe": {"estimator": "sklearn.pipeline.Pipeline", "params": {"steps": [["r", ridge]]}},
                "tuned": {"estimator": "sklearn.linear_model.RidgeCV", "params": {"alphas": [0.5, 50]}},
            }
        }
    )
    error = {each.name: case.get(case.bag(each.name), "excess_error").value for each in case.learners}
    assert list(error)[3:] == ["pipe[alpha=0.5]", "pipe[alpha=50]", "tuned"]
    assert error["knn[n_neighbors=3]"] > error["knn[n_neighbors=9]"] == error["nine"]
    assert error["pipe[alpha=0.5]"] < error["pipe[alpha=50]"]


def test_single_replicates_give_the_estimates_and_their_paired_errors(folder, monkeypatch):
    monkeypatch.setattr(batches, "most_units", lambda cost: 7)
    learners = {"tree": {"max_depth": [1, 3]}, "alone": {"bagged": False, "replicates": 9}}
    study = LINE | {"train_sizes": [30, 60], "replicates": {30: 20, 60: 4}, "learners": learners}
    case, _ = run_steps({"s": study})["s"]
    each = pl.read_parquet(layout.replicates("s"))
    assert each.group_by("train_size", "learner", "model", maintain_order=True).len()["len"].to_list() == [
        *[20, 20, 20, 20, 9],
        *[4, 4, 4, 4, 9],
    ]
    bags = each.filter(train_size=30, model="bagged")
    assert bags["replicate"].to_list() == [*range(1, 21)] * 2
    for measure in ("excess_error", "validation_error"):
        shallow, deep = bags[measure].to_numpy().reshape(2, -1)
        assert case.get(case.bag(), measure).value == pytest.approx(shallow.mean())
        paired = case.get(case.bag("tree[max_depth=3]"), f"{measure}_vs_first_learner")
        assert paired.value == pytest.approx(np.mean(deep - shallow))
        assert paired.se == pytest.approx(np.std(deep - shallow, ddof=1) / 20**0.5)
    assert set(estimates("s").filter(learner="alone")["model"]) == {"single"}
    assert case.get(case.single("alone"), "excess_error_vs_first_learner").sign() == 1


@pytest.mark.parametrize("seed", range(5))
def test_a_relative_interval_ends_where_a_paired_t_test_stops_rejecting(folder, seed):
    case = run_case(LINE | {"replicates": 12}, seed)
    single, bag = pl.read_parquet(layout.replicates("study"))["excess_error"].to_numpy().reshape(2, -1)
    for end in effects([case])[0].relative_interval:
        assert stats.ttest_rel(bag, (1 + end) * single).pvalue == pytest.approx(0.05)
