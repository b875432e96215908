"""Every kind of check must be able to say no."""

import numpy as np
import pytest
from running import LINE, run_case

from bagstudy.documents.bootstrap import Bootstrap
from bagstudy.documents.claims import detra_claims as detra
from bagstudy.documents.claims import ledger
from bagstudy.documents.claims import slides_claims as slides
from bagstudy.documents.claims import theory_claims as theory
from bagstudy.documents.claims.verdicts import Check, Comparison, outcome
from bagstudy.documents.theory import FUNCTIONALS, MEASURES, SCHEMES, SIZES, Theory
from bagstudy.measures.estimate import Change, Estimate
from bagstudy.report import wording


def measured(value, se):
    return Estimate(value, {"replicates": np.full(10_000, se / 100)})


def verdicts(checks):
    claims = ledger.ledger(list(checks)).claims
    return {id_: set(rows["verdict"]) for (id_,), rows in claims.group_by("id")}


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("direction", [5, 9], "reproduced"),
        ("direction", [5, 1], "inconclusive"),
        ("direction", [5, -5], "contradicted"),
        ("direction", [2.1], "reproduced"),
        ("direction", [2.1] * 10, "inconclusive"),  # clear alone, but not as one of ten
        ("direction", [np.nan], "inconclusive"),
        ("equality", [-5, 5], "reproduced"),
        ("equality", [0, 9], "inconclusive"),
        ("equality", [0, -15], "contradicted"),
        ("sometimes", [-9, 5], "reproduced"),
        ("sometimes", [-9, 1], "inconclusive"),
        ("sometimes", [-9, -5], "contradicted"),
    ],
)
def test_the_rule(kind, values, expected):
    comparisons = [Comparison("", measured(value, 1), margin=10) for value in values]
    assert verdicts([Check("D1", "case", kind, comparisons, "")]) == {"D1": {expected}}


def test_finding_no_difference_is_not_equality():
    assert outcome("equality", Comparison("", measured(0, 100), margin=10), 1) == "inconclusive"


def test_comparisons_are_counted_over_all_cases_of_a_claim():
    check = Check("D1", "case", "direction", [Comparison("", measured(2.1, 1))], "")
    assert verdicts([check] * 10) == {"D1": {"inconclusive"}}


@pytest.mark.parametrize(
    ("ends", "step", "expected"), [(9, 0, "reproduced"), (9, -9, "contradicted"), (0, 9, "inconclusive")]
)
def test_a_step_can_sink_a_trend_but_not_carry_it(ends, step, expected):
    comparisons = [Comparison("", measured(ends, 1)), Comparison("", measured(step, 1), step=True)]
    assert verdicts([Check("S9", "case", "direction", comparisons, "")]) == {"S9": {expected}}


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    """Bags of a sample mean, which resampling can only harm."""
    flat = {
        "scenarios": {"flat": {"family": "normal", "sd": 1, "mean": 0}},
        "learners": {"mean": {"min_samples_split": 10_000}},
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("steady"))
        return run_case(
            LINE
            | flat
            | {
                "reproduces": "detra_example",
                "replicates": 1000,
                "bagging": {"trees": 5, "matched_g": [1, 4]},
            }
        )


def test_claims_for_trees_fail_for_a_steady_learner(steady):
    found = verdicts(
        [
            *detra.example("s", steady),
            *detra.learners("s", steady),
            *slides.illustration("s", steady),
            *slides.stumps("s", steady),
            *slides.friedman_hall("s", steady, True),
        ]
    )
    for claim in ("D11", "D12", "D13", "D14", "S1", "S9", "S10"):
        assert found[claim] == {"contradicted"}, claim
    for claim in ("D1", "D8", "D9", "D10", "S11"):
        assert found[claim] == {"reproduced"}, claim


def test_a_failure_says_where_by_how_much_and_why(steady):
    row = ledger.ledger(list(slides.stumps("s", steady))).claims.filter(id="S9").row(0, named=True)
    assert row["estimate"] < 0
    assert "% with" in row["comparison"]
    assert "% of the single model's value" in row["note"]
    assert "noise of averaging only 5 trees" in row["note"]


@pytest.mark.parametrize(
    ("claim", "kind", "measure", "shift"),
    [
        ("D1", "single", "training_error_vs_truth", 1),
        ("D2", "single", "validation_error_vs_truth", 1),
        ("D3", "independent", "variance", 1),
        ("D3", "independent", "squared_bias", 1),
        ("D5", "member", "first_tree_squared_bias", 1),
        ("D6", "member", "squared_bias", -1),
        ("D7", "member", "rho", 1),
        ("D8", "member", "variance", -1),
        ("D9", "bagged", "excess_error_vs_other_members", 1),
        ("D10", "member", "excess_error", -1),
        ("S6", "bagged", "limit_distance_to_matched", 1),
        ("S8", "single", "squared_estimation_bias", 1),
    ],
)
def test_a_check_notices_when_its_figure_is_wrong(steady, monkeypatch, claim, kind, measure, shift):
    monkeypatch.setattr(steady, "has_signal", True)

    def found():
        return verdicts([*detra.example("s", steady), *slides.stumps("s", steady)])[claim]

    assert "contradicted" not in found()
    for measures in (steady.measures, *steady.halves):
        for key in [key for key in measures if (key[0].kind, key[1]) == (kind, measure)]:
            monkeypatch.setitem(measures, key, measures[key] + shift)
    assert "contradicted" in found()


def test_claims_about_resample_sizes_can_fail(folder):
    """Members that see all rows but one are the single tree again, and gain nothing from averaging."""
    resamples = [{"replace": False, "fraction": 0.5}, {"replace": False, "fraction": 0.99}]
    case = run_case(LINE | {"replicates": 100, "bagging": {"trees": 20, "resamples": resamples}})
    assert verdicts(slides.larger_resamples([("s", case)])) == {"S7": {"contradicted"}}


def test_the_two_ways_differ_on_a_tiny_sample(folder):
    """Four rows drawn without replacement are all different, and give an unpruned tree more to overfit."""
    case = run_case(
        LINE
        | {
            "train_sizes": [4],
            "replicates": 500,
            "learners": {"t": {"min_samples_leaf": 2}},
            "bagging": {"trees": 20, "matched_g": [1]},
        }
    )
    assert verdicts(slides.stumps("s", case))["S5"] == {"contradicted"}


def test_the_theory_fails_for_effects_of_another_order_and_sign():
    effects = {
        (name, measure, n, resample): Estimate(-(1 + resample.replace) / n) * measured(1, 0.001)
        for name in FUNCTIONALS
        for measure in MEASURES
        for n in SIZES
        for resample in SCHEMES
    }
    found = verdicts(theory.checks(Theory(effects)))
    assert found == {
        "S2": {"contradicted"},
        "S3": {"contradicted"},
        "S4": {"reproduced", "contradicted"},
        "S5": {"contradicted"},
    }


def test_another_share_of_rows_contradicts_the_note():
    assert verdicts(detra.share_held(Bootstrap({1000: measured(0.64, 1e-4)}, None))) == {
        "D4": {"contradicted"}
    }


@pytest.mark.parametrize(
    ("new", "words"), [(5, "50% lower than"), (10.5, "not clearly different from"), (20, "100% higher than")]
)
def test_words_follow_the_results(new, words):
    assert wording.change(Change.between(measured(new, 1), Estimate(10))) == words
