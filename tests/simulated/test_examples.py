import html
import re

import pytest
from running import LINE, run_steps

from bagstudy.home import HOME
from bagstudy.pipeline import layout
from bagstudy.starter import made_up_portfolio
from bagstudy.study import syntax


def opening(study):
    run_steps({"study": study}, report=True)
    page = layout.REPORT.read_text()
    return html.unescape(" ".join(re.findall(r"data-answer>(.*?)</p>", page, re.DOTALL))), page


@pytest.mark.parametrize(
    ("name", "changes", "finding", "figure"),
    [
        ("friedman", {"replicates": 8}, "The bag has the lowest error in all 3 cases", "standings"),
        ("vote", {"replicates": 100, "bagging": {"trees": 20}}, "Averaging is clearly better", "votes"),
        (
            "forest",
            {"replicates": 16, "bagging": {"trees": 40}},
            "“forest” is clearly best.*“plain”",
            "sweep-1",
        ),
        ("tariff", {"replicates": 8, "bagging": {"trees": 10}}, "The bag of “tree .max_depth", "sweep-1"),
    ],
)
def test_an_example_states_its_finding(folder, name, changes, finding, figure):
    (folder / "portfolio.csv").write_bytes(made_up_portfolio())
    study = syntax.parse((HOME / f"config/examples/{name}.yaml").read_bytes())
    text, page = opening(study | changes | {"infinite_size": 1000})
    assert re.search(finding, text)
    assert f'<figure id="study-{figure}"' in page


def test_a_bag_that_a_constant_beats_is_not_just_said_to_help(folder):
    noise = {"scenarios": {"noise": {"family": "normal", "sd": 1, "mean": 0}}, "learners": {"deep": {}}}
    text, _ = opening(LINE | noise | {"replicates": 20})
    assert text.startswith("Bagging helps, but a constant does better. The constant model has the lowest")


def test_the_next_best_can_be_the_same_learners_other_bag(folder):
    line = {"estimator": "sklearn.dummy.DummyRegressor", "bagged": False}
    study = LINE | {"learners": {"deep": {"min_samples_leaf": 20}, "mean": line}, "replicates": 20}
    study["scenarios"] = {"line": {"family": "normal", "sd": 0.3, "mean": "x"}}
    text, _ = opening(study | {"train_sizes": [200], "bagging": {"trees": 30, "matched_g": [1]}})
    assert re.search(r"than that of the bag of “deep” that draws [^.]*, the next best", text)
