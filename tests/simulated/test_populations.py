from pathlib import Path

import numpy as np
import polars as pl
import pytest
from running import LINE, run_case
from scipy import stats

from bagstudy.errors import StudyError
from bagstudy.measures.models import CONSTANT, TRUTH
from bagstudy.sources.populations.designed import DesignedPopulation
from bagstudy.study.load import validate

NORMAL = {"family": "normal", "sd": 1}


def population(features, /, **scenario):
    study = validate(LINE | {"features": features, "scenarios": {"s": scenario}})
    found = DesignedPopulation("s", study.scenarios["s"], study.features)
    found.check()
    return found


def near(estimate, value):
    return abs(estimate.value - value) <= 4 * estimate.se + 1e-9


@pytest.mark.parametrize(
    ("key", "r"), [("correlation", 0.95), ("correlation", "-1/3"), ("autocorrelation", -0.6)]
)
def test_a_normal_group_has_its_correlations(key, r):
    found = population({"x": {"normal": [1, 2], "count": 4, key: r}}, mean="x1", **NORMAL)
    distance = abs(np.arange(4) - np.arange(4)[:, None])
    expected = (-1 / 3 if r == "-1/3" else r) ** (distance if key == "autocorrelation" else distance > 0)
    np.testing.assert_allclose(np.cov(found.whole().rows.x.T), 4 * expected, atol=0.01)
    line = found.profile().sample.x - 1
    np.testing.assert_allclose(line, np.outer(line[:, 0], expected[0]), atol=1e-12)


def test_groups_of_every_kind_and_derived_features_keep_the_files_order():
    features = {
        "z": {"formula": "n1 * n2"},
        "n": {"integers": [1, 3], "count": 2},
        "g": {"levels": ["a", "b"], "count": 2},
        "w": {"formula": "z > 4 AND g2 = 'b'"},
    }
    found = population(features, mean="w", **NORMAL)
    z, n1, n2, _, g2, w = (cells := found.cells.rows).x.T
    assert found.names == ["z", "n1", "n2", "g1", "g2", "w"]
    assert len(np.unique(cells.x, axis=0)) == 36
    assert (z == n1 * n2).all()
    assert (w == (z > 4) * g2).all()
    assert (cells.mean == w).all()


def test_noise_by_ratio_and_by_formula():
    features = {"x": {"normal": [0, 1], "count": 2, "correlation": 0.5}}
    sample, mean = population(features, family="normal", mean="x1 + x2", snr=0.2).draw(
        10**5, np.random.default_rng(0)
    )
    assert np.var(sample.y - mean) == pytest.approx(3 / 0.2, rel=0.02)
    sample, mean = population(features, family="normal", mean=0, sd="1 + ABS(x2)").draw(
        9999, np.random.default_rng(0)
    )
    assert stats.kstest(sample.y / (1 + abs(sample.x[:, 1])), "norm").pvalue > 0.001


@pytest.mark.parametrize(
    ("keys", "variance"),
    [
        ({"family": "normal", "sd": 2}, 4),
        ({"family": "poisson"}, 0.3),
        ({"family": "gamma", "shape": 2}, 0.045),
        ({"family": "tweedie", "power": 1.5, "dispersion": 2}, 2 * 0.3**1.5),
        ({"family": "binomial"}, 0.21),
    ],
)
def test_exposure_divides_the_variance_and_errors_still_add_up(folder, keys, variance):
    scenario = keys | {"mean": 0.3, "exposure": "1 + 4 * FLOOR(3 * x)^3"}  # 1, 5 or 33
    case = run_case(LINE | {"scenarios": {"s": scenario}, "replicates": 300, "train_sizes": [90]})
    assert near(case.get(CONSTANT, "variance"), variance / (90 * 13))
    for model in (TRUTH, case.bag()):
        assert near(case.get(model, "validation_error") - case.get(model, "generalization_error"), 0)


def test_learners_see_only_a_scenarios_features(folder):
    features = {"x": {"levels": [0, 1], "count": 2}}
    scenario = {"family": "normal", "sd": 0, "mean": "x1 + 4 * x2", "features": ["x2"]}
    case = run_case(LINE | {"features": features, "scenarios": {"s": scenario}, "replicates": 50})
    assert near(case.get(case.single(), "squared_bias"), 0.25)


def test_misclassification_by_mean_and_by_vote_has_its_closed_form(folder):
    """Each member is one leaf, of three of the five rows."""
    study = LINE | {"features": {"x": {"levels": ["a"]}}, "train_sizes": [5], "replicates": 1500}
    study |= {"scenarios": {"s": {"family": "binomial", "mean": 0.3}}, "learners": {"t": {"shrink": 1e3}}}
    case = run_case(study | {"bagging": {"trees": 3, "resamples": {"fraction": 0.6, "replace": False}}})
    ones = np.arange(6)
    chance = stats.binom.pmf(ones, 5, 0.3)
    member = stats.hypergeom.sf(1, 5, ones, 3)
    drawn = [stats.hypergeom.pmf(range(4), 5, k, 3) for k in ones]
    by_mean = [np.convolve(np.convolve(each, each), each)[5:].sum() for each in drawn]
    assert case.get(TRUTH, "misclassification_error").value == pytest.approx(0.3)
    for model, measure, says_one in [
        (case.single(), "misclassification_error", ones > 2),
        (case.bag(), "misclassification_error", by_mean),
        (case.bag(), "vote_misclassification_error", stats.binom.sf(1, 3, member)),
    ]:
        assert near(case.get(model, measure), 0.3 + 0.4 * chance @ says_one)


@pytest.mark.parametrize(
    ("features", "scenario", "message"),
    [
        ({"x": {"uniform": [0, 1], "count": 2, "correlation": 0.5}}, {}, "needs a group of normal"),
        ({"x": {"normal": [0, 1], "count": 4, "correlation": -0.5}}, {}, "below -1/3"),
        ({"x": {"uniform": [0, 1], "count": 2}, "x1": {"uniform": [0, 1]}}, {}, "two are named x1"),
        ({"x": {"formula": "1"}}, {}, "at least one must be drawn"),
        ({"x": {"uniform": [-1, 1]}, "z": {"formula": "LN(x)"}}, {}, "features.z.formula: it gives nan at x"),
        ({"x": {"uniform": [-1, 1]}}, {"sd": "x"}, "s.sd: the sd is -.* at x = "),
        ({"x": {"uniform": [-1, 1]}}, {"sd": "0,5"}, "s.sd: should be a number"),
        ({"x": {"uniform": [-1, 1]}}, {"exposure": "x"}, "s.exposure: .* must be positive"),
        ({"x": {"uniform": [-1, 1]}}, {"snr": 1}, "in place of sd"),
        ({"x": {"uniform": [-1, 1]}}, {"snr": 1, "sd": None}, "there is no signal"),
        ({"x": {"uniform": [-1, 1]}}, {"features": ["y"]}, "s.features: there is no feature 'y'"),
    ],
)
def test_an_impossible_population_names_its_cause(features, scenario, message):
    with pytest.raises(StudyError, match=message):
        population(features, **NORMAL | {"mean": 0} | scenario)


BOOK = "Zone;age;years;rate\n" + "a;20;0,5;0,2\nb;30;1;0,4\nb;30;3;0,8\na;;1;0,2\nb;40;0;9\n" * 5


def of_book(mean="rate", **keys):
    Path("book.csv").write_text(BOOK)
    table = {"path": "book.csv", "features": ["zone", "age"], "exposure": "years"} | keys
    study = {key: value for key, value in LINE.items() if key != "features"}
    return study | {"population": table, "scenarios": {"s": {"family": "poisson", "mean": mean}}}


def test_a_tables_rows_are_the_population_and_its_column_the_truth(folder):
    """Two rows look alike to a learner, so no tree can predict more than their mean of 0.6."""
    study = of_book(clip={"years": [0, 1]}) | {"train_sizes": [2000], "replicates": 60}
    case = run_case(study)
    rates, years = np.array([0.2, 0.4, 0.8, 0.2]), np.array([0.5, 1, 1, 1])
    assert near(case.get(CONSTANT, "squared_bias"), np.cov(rates, aweights=years, ddof=0))
    assert near(case.get(case.single(), "squared_bias"), 2 * 0.04 / 3.5)
    assert near(case.get(TRUTH, "validation_error") - case.get(TRUTH, "generalization_error"), 0)
    formula = "IF(zone = 'a', 0.2, rate) * years / LEAST(years, 1)"
    same = run_case(study | {"scenarios": {"s": {"family": "poisson", "mean": formula}}})
    assert (
        same.estimates()
        .select(pl.col("estimate").round(8))
        .equals(case.estimates().select(pl.col("estimate").round(8)))
    )


@pytest.mark.parametrize(
    ("mean", "keys", "message"),
    [
        ("rates", {}, "scenarios.s.mean: .*rate"),
        (
            "age / 100",
            {},
            "5 rows have no value for scenarios.s.mean(?s:.*)under population:\n  where: age IS NOT",
        ),
        ("rate - 0.3", {}, "the mean is -0.1 in row 1"),
        ("IF(zone = 'c', 1, 2)", {}, "has no level 'c'"),
        ("rate", {"features": ["zones"]}, "population.features"),
        ("rate", {"path": "data.csv"}, "population.path: there is no file data.csv"),
        ("rate", {"response": "rate"}, "population.response: unknown key"),
    ],
)
def test_a_wrong_table_names_its_cause(folder, mean, keys, message):
    with pytest.raises(StudyError, match=message):
        run_case(of_book(mean, **keys))


@pytest.mark.parametrize("mean", ["rate", "2 * rate"])
def test_a_word_among_the_true_rates_is_named_with_its_line(folder, mean):
    study = of_book(mean)
    Path("book.csv").write_text(BOOK + "a;20;1;#REF!\n")
    with pytest.raises(StudyError, match=r"'rate' holds '#REF!' in line 27"):
        run_case(study)
