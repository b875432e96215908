"""Every kind of check must be able to say no."""

import dataclasses

import numpy as np
import pytest
from running import LINE, run_case

from bagstudy.documents.bootstrap import Bootstrap
from bagstudy.documents.claims import best_tree, ledger, tables, two_ways
from bagstudy.documents.claims import detra_claims as detra
from bagstudy.documents.claims import slides_claims as slides
from bagstudy.documents.claims import theory_claims as theory
from bagstudy.documents.claims.verdicts import Check, Comparison, outcome
from bagstudy.documents.settings import Setting
from bagstudy.documents.theory import FUNCTIONALS, MEASURES, SCHEMES, SIZES, Theory
from bagstudy.measures.estimate import Change, Estimate
from bagstudy.report import wording


def measured(value, se):
    return Estimate(value, {"replicates": np.full(10_000, se / 100)})


def verdicts(checks):
    return {claim.id: {case.verdict for case in claim.cases} for claim in ledger.ledger(checks).values()}


def first(study):
    return Setting.first("s", run_case(study))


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
    wrong = (Comparison("", measured(50, 1), margin=10),)
    assert verdicts([Check("D1", "case", kind, comparisons, "", wrong=wrong)]) == {"D1": {expected}}


@pytest.mark.parametrize("wrong", [[], [5], [11]])
def test_an_equality_shows_nothing_unless_it_rejects_a_wrong_pair(wrong):
    right, *pairs = (Comparison("", measured(value, 1), margin=10) for value in [0, *wrong])
    (case,) = ledger.ledger([Check("D2", "case", "equality", [right], "", wrong=tuple(pairs))])["D2"].cases
    assert case.verdict == "inconclusive"
    assert "wrong pair" in case.note


def test_a_clear_gap_inside_the_margin_is_told_with_its_size():
    right, wrong = (Comparison("the gap", measured(value, 0.1), 10, 100) for value in (7, 50))
    check = Check("S5", "case", "equality", [right], "", scale="the whole", wrong=(wrong,))
    (case,) = ledger.ledger([check])["S5"].cases
    assert case.verdict == "reproduced"
    assert "measurably different" in case.note
    assert "7.0%" in case.note


def test_extensions_leave_the_documents_verdict_alone():
    own = Check("D6", "case", "direction", [Comparison("", measured(2.1, 1))], "")
    ours = own._replace(comparisons=[Comparison("", measured(-9, 1))], extension=True)
    claim = ledger.ledger([own, *[ours] * 10])["D6"]
    assert (claim.verdict, claim.needs_reason) == ("reproduced", True)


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
        return first(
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
            *detra.example(steady),
            *detra.unstable_learner(steady),
            *slides.illustration(steady),
            *slides.friedman_hall(steady),
        ]
    )
    for claim in ("D11", "D13", "D14", "S1", "S10"):
        assert found[claim] == {"contradicted"}, claim
    for claim in ("D1", "D8", "D9", "D10"):
        assert found[claim] == {"reproduced"}, claim


def test_the_noise_of_few_trees_is_told_from_what_the_endless_bag_does(steady):
    """The endless bag of a mean is that mean at any g, and a bag of 5 adds g / 5 of its variance."""
    claims = ledger.ledger([*slides.stumps(steady), *slides.error_rises_again(steady)])
    assert [case.verdict for case in claims["S9"].cases] == ["contradicted", "inconclusive"]
    fitted, endless = claims["S11"].cases
    assert (fitted.verdict, endless.verdict) == ("reproduced", "inconclusive")
    assert fitted.in_units(fitted.decisive)[0] == pytest.approx(1.8 / 1.2 - 1, abs=0.15)


def test_a_failure_says_where_by_how_much_and_why(steady):
    row = tables.claims(ledger.ledger(slides.stumps(steady))).filter(id="S9").row(0, named=True)
    assert row["estimate"] < 0
    assert "α\u00a0=\u00a00.2" in row["comparison"]
    assert "noise of averaging only 5 trees" in row["note"]


@pytest.mark.parametrize(
    ("claim", "kind", "measure", "shift"),
    [
        ("D1", "single", "training_error_vs_truth", 1),
        ("D2", "single", "validation_error_vs_truth", 1),
        ("D3", "independent", "variance", 1),
        ("D3", "independent", "squared_bias", 1),
        ("D12", "member", "limit_excess_error", 1),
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
    monkeypatch.setattr(steady.case, "has_signal", True)

    def found():
        return verdicts(
            [*detra.example(steady), *detra.member_bias(steady, "", False), *slides.stumps(steady)]
        )[claim]

    assert "contradicted" not in found()
    for measures in (steady.case.measures, *steady.case.halves):
        for key in [key for key in measures if (key[0].kind, key[1]) == (kind, measure)]:
            monkeypatch.setitem(measures, key, measures[key] + shift)
    assert "contradicted" in found()


def test_claims_about_resample_sizes_can_fail(folder):
    """Members that see all rows but one are the single tree again, and gain nothing from averaging."""
    resamples = [{"replace": False, "fraction": 0.5}, {"replace": False, "fraction": 0.99}]
    setting = first(LINE | {"replicates": 100, "bagging": {"trees": 20, "resamples": resamples}})
    assert verdicts(slides.larger_resamples([setting])) == {"S7": {"contradicted"}}


def test_the_two_ways_differ_on_a_tiny_sample(folder):
    """Four rows drawn without replacement are all different, and give an unpruned tree more to overfit."""
    setting = first(
        LINE
        | {
            "train_sizes": [4],
            "replicates": 500,
            "learners": {"t": {"min_samples_leaf": 2}},
            "bagging": {"trees": 20, "matched_g": [1]},
        }
    )
    assert verdicts(slides.stumps(setting))["S5"] == {"contradicted"}


def test_the_margin_of_the_two_ways_is_a_share_of_the_bags_own_variance(steady):
    check = two_ways.on_average(steady, ("variance",))
    variances = [steady.get(steady.case.bag(resample=r), "variance") for r, _ in steady.case.bagging.matched]
    assert [gap.margin for gap in check.comparisons] == pytest.approx([each.value / 10 for each in variances])
    assert ledger.ledger([check])["S5"].cases[0].rejected


def test_the_best_single_tree_may_be_one_that_is_not_bagged(folder):
    """On pure noise no bag of unpruned trees can match a tree without a split."""
    noise = {"flat": {"family": "normal", "sd": 1, "mean": 0}}
    learners = {"deep": {"max_depth": 5}, "none": {"min_samples_leaf": 60, "bagged": False}}
    setting = first(LINE | {"scenarios": noise, "learners": learners, "replicates": 100})
    (case,) = ledger.ledger(best_tree.checks(setting))["D12"].cases
    assert case.verdict == "contradicted"
    assert "leaves of 60 rows" in case.decisive.label
    assert "higher than that tree's" in case.note


def test_the_rate_of_trees_is_that_between_their_sizes(steady, monkeypatch):
    sized = [steady._replace(case=dataclasses.replace(steady.case, train_size=n)) for n in (100, 1000)]
    for power, expected in ((2, "reproduced"), (1, "contradicted")):
        monkeypatch.setattr(
            theory, "tree_effects", lambda s, _, power=power: measured(-1, 0.001) / s.case.train_size**power
        )
        (case,) = ledger.ledger(theory.tree_rates(sized))["S2"].cases
        assert (case.verdict, case.check.extension) == (expected, True)
        assert f"is divided by {10**power}." in case.note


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
