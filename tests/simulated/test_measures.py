import numpy as np
import polars as pl
import pytest
from running import LINE, estimates, estimates_path, run_case, run_steps
from scipy import stats
from sklearn.metrics import mean_gamma_deviance, mean_poisson_deviance, mean_squared_error

from bagstudy.bagging import bag_sizes
from bagstudy.families import FAMILIES
from bagstudy.families.deviances import add_bag_losses
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CONSTANT, TRUTH, Model
from bagstudy.pipeline import batch_files, batches, layout

# With one level and nothing to split on, a tree is the sample mean, whose moments are known exactly.
MEAN = LINE | {
    "features": {"x": {"levels": ["a"]}},
    "scenarios": {"flat": {"family": "normal", "sd": 2, "mean": 3}},
}


def near(estimate, value):
    return abs(estimate.value - value) < 4 * estimate.se


def test_noise_is_no_part_of_bias(folder):
    case = run_case(
        LINE | {"learners": {"shifted": {"estimator": "known_learners.Shifted"}}, "replicates": 40}
    )
    for model in (case.single(), case.member(), case.bag()):
        assert case.get(model, "squared_bias").value == pytest.approx(4)
        assert case.get(model, "variance").value == pytest.approx(0, abs=1e-9)
        assert case.get(model, "squared_estimation_bias").value == pytest.approx(0, abs=1e-9)
        assert near(case.get(model, "validation_error"), 5)


def test_the_bagged_mean_has_its_closed_form(folder):
    n, trees = 10, 5
    resamples = [{"replace": True, "fraction": 0.5}, {"replace": False, "fraction": 0.3}]
    case = run_case(
        MEAN | {"train_sizes": [n], "replicates": 1500, "bagging": {"trees": trees, "resamples": resamples}}
    )
    between = 4 / n
    assert near(case.get(case.single(), "variance"), between)
    assert near(case.get(case.single(), "training_error"), 4 - between)
    assert near(case.get(Model("tree", "independent", None, 5), "variance"), between / 5)
    for resample, within in zip(case.bagging.resamples, [4 * (n - 1) / n / 5, 4 / 3 - 4 / n], strict=True):
        member = case.member(resample=resample)
        assert near(case.get(member, "within_variance"), within)
        assert near(case.get(member, "rho"), between / (between + within))
        assert near(case.get(member, "limit_excess_error"), between)
        assert near(case.get(member, "squared_bias"), 0)
        for b in bag_sizes(trees):
            assert near(case.get(case.bag(resample=resample, trees=b), "variance"), between + within / b)
            assert near(
                case.get(case.bag(resample=resample, trees=b), "validation_error_vs_single"), within / b
            )


@pytest.mark.slow
def test_intervals_cover_known_values_at_their_nominal_rate(folder):
    """The mean of 20 rows of Y = X1 + X2 + noise, judged on random points."""
    features = {"x1": {"uniform": [0, 1]}, "x2": {"uniform": [0, 1]}}
    study = LINE | {"features": features, "train_sizes": [20], "infinite_size": 2, "replicates": 60}
    study |= {"scenarios": {"s": {"family": "normal", "sd": 1, "mean": "x1 + x2"}}, "bagging": {"trees": 2}}
    study |= {"learners": {"root": {"min_samples_split": 1000}}}
    spread = (1 + 1 / 6) / 20
    covered = []
    for seed in range(100):
        case = run_case(study, seed)
        known = [
            (case.single(), "variance", spread),
            (case.single(), "squared_bias", 1 / 6),
            (case.single(), "excess_error", 1 / 6 + spread),
            (case.single(), "validation_error", 1 + 1 / 6 + spread),
            (case.bag(), "excess_error_vs_single", spread * 19 / 20 / 2),
        ]
        covered.append(
            [
                low < value < high
                for model, name, value in known
                for low, high in [case.get(model, name).interval()]
            ]
        )
    rates = np.mean(covered, axis=0)
    assert rates.min() >= 0.87, rates  # 3.7 standard errors below 95%
    assert 0.91 <= rates.mean() <= 0.985, rates


def test_scaling_the_response_scales_the_variances(folder):
    scaled = {"line": {"family": "normal", "sd": 1e4, "mean": "1e4 * x"}}
    run_steps({"plain": LINE, "scaled": LINE | {"scenarios": scaled}})
    plain, scaled = (
        estimates(name).filter(measure="variance")["estimate"].to_numpy() for name in ("plain", "scaled")
    )
    assert scaled == pytest.approx(plain * 1e8, rel=1e-8)


def test_no_number_depends_on_the_batches(folder, monkeypatch):
    study = LINE | {"replicates": 120, "bagging": {"trees": 3, "matched_g": [1]}}
    run_steps({"whole": study})
    monkeypatch.setattr(batches, "most_units", lambda cost: 7)
    run_steps({"bundled": study})
    monkeypatch.setattr(batches, "SHORTEST", 0)
    run_steps({"cut": study})
    assert len(list(folder.glob("results/.work/fits/*/*.bags"))) == 1 + 1 + 18
    assert len(batch_files.finished("*")) == 1 + 18 + 18
    for table in (estimates_path, layout.replicates):
        assert table("whole").read_bytes() == table("bundled").read_bytes() == table("cut").read_bytes()


def test_scikit_learns_tree_and_ours_come_out_alike(folder):
    theirs = {"estimator": "sklearn.tree.DecisionTreeRegressor", "params": {"max_depth": 3}}
    case = run_case(LINE | {"learners": {"ours": {"max_depth": 3}, "theirs": theirs}})
    for model in (case.single, case.member, case.bag):
        for measure in ("variance", "squared_estimation_bias", "validation_error"):
            assert case.get(model("ours"), measure).value == pytest.approx(
                case.get(model("theirs"), measure).value, rel=1e-3
            )


def test_an_estimator_is_seeded_afresh_for_each_fit_and_alike_in_each_run(folder):
    study = LINE | {"learners": {"noise": {"estimator": "known_learners.Noise"}}, "replicates": 100}
    case = run_steps({"one": study, "two": study})["one"][0]
    assert near(case.get(case.member(), "within_variance"), 1)
    assert estimates_path("one").read_bytes() == estimates_path("two").read_bytes()


@pytest.mark.parametrize("scenario", [{"family": "poisson"}, {"family": "gamma", "shape": 2}])
@pytest.mark.parametrize("feature", [{"integers": [1, 3]}, {"normal": [0, 1]}])
def test_validation_sets_agree_with_the_exact_errors(folder, scenario, feature):
    scenarios = {"s": scenario | {"mean": "EXP(x / 3)"}}
    learners = {"tree": {"max_depth": 1, "min_samples_leaf": 20}}
    case = run_case(
        LINE
        | {
            "features": {"x": feature},
            "scenarios": scenarios,
            "learners": learners,
            "train_sizes": [200],
            "replicates": 100,
        }
    )
    for model in (TRUTH, CONSTANT, case.single(), case.bag()):
        assert near(case.get(model, "validation_error") - case.get(model, "generalization_error"), 0)
    assert (
        case.get(case.bag(), "deviance_variance").value < case.get(case.member(), "deviance_variance").value
    )


def test_the_deviance_bias_of_an_unbiased_learner_is_nil(folder):
    scenarios = {"flat": {"family": "poisson", "mean": 2}}
    cases = [run_case(MEAN | {"scenarios": scenarios, "replicates": 4}, seed) for seed in range(40)]
    biases = [case.get(case.single(), "deviance_bias").value for case in cases]
    plug_in = 1 / 60 / 4  # what the deviance of the mean of four replicates would give
    assert abs(np.mean(biases)) < 3 * stats.sem(biases) < plug_in


@pytest.mark.parametrize("mean", [0.0, 0.1, 7, 99, 101, 5000])
def test_the_poisson_residual_error(mean):
    y = np.arange(1, 6000)
    exact = 2 * stats.poisson.pmf(y, mean) @ (y * np.log(y / mean)) if mean else 0
    assert FAMILIES["poisson"].residual_error(np.array([mean]), 1) == pytest.approx([exact], rel=1e-7)


def test_samples_without_a_claim_give_finite_results(folder):
    run_case(LINE | {"scenarios": {"rare": {"family": "poisson", "mean": 0.01}}, "replicates": 10})
    table = estimates("study").filter(pl.col("model").is_in(["single", "member", "bagged"]))
    assert table["estimate"].is_finite().all(ignore_nulls=False)
    assert table.filter(measure="share_floored")["estimate"].min() > 0


def test_two_replicates_and_one_tree_are_enough_to_run(folder):
    case = run_steps({"least": LINE | {"replicates": 2, "bagging": {"trees": 1}}}, report=True)["least"][0]
    assert case.get(case.bag(), "excess_error").se > 0


@pytest.mark.parametrize(
    ("family", "metric"),
    [("normal", mean_squared_error), ("poisson", mean_poisson_deviance), ("gamma", mean_gamma_deviance)],
)
def test_staged_losses_equal_scikit_learns(family, metric):
    rng = np.random.default_rng(0)
    members, weight, blocks = rng.gamma(3, size=(7, 3000)), rng.random(3000), np.repeat([0, 2], [2500, 500])
    y = rng.poisson(2, 3000) + 0.5 * (family == "gamma")
    totals, bag = np.zeros((2, 2, 3)), np.ones(3000)
    add_bag_losses(FAMILIES[family].loss, members, y, weight, blocks, np.array([2, 7]), totals, bag)
    assert bag == pytest.approx(members.mean(axis=0))
    for block in (0, 2):
        rows = blocks == block
        loss = lambda p: metric(y[rows], p[rows], sample_weight=weight[rows]) * weight[rows].sum()  # noqa: B023, E731
        assert totals[0, :, block] == pytest.approx([loss(members[:b].mean(axis=0)) for b in (2, 7)])
        assert totals[1, :, block] == pytest.approx([np.mean([loss(p) for p in members[:b]]) for b in (2, 7)])


def test_differences_of_estimates_are_paired():
    rng = np.random.default_rng(1)
    a = rng.normal(size=30)
    b = a + rng.normal(0.1, 0.01, 30)
    difference = Estimate.ratio(b, np.ones(30), "same") - Estimate.ratio(a, np.ones(30), "same")
    assert difference.interval() == pytest.approx(tuple(stats.ttest_rel(b, a).confidence_interval()))
    apart = Estimate.ratio(b, np.ones(30), "one") - Estimate.ratio(a[:9], np.ones(9), "other")
    assert apart.interval() == pytest.approx(
        tuple(stats.ttest_ind(b, a[:9], equal_var=False).confidence_interval())
    )


def test_floors_of_standard_errors_add():
    shared = Estimate(1, {"replicates": np.array([0.001, -0.001])})
    assert (shared.at_least(3, "one") - shared.at_least(4, "other")).se == pytest.approx(5)


def test_the_floors_of_two_biases_add_in_their_difference(folder):
    """These models are unbiased, and their errors independent. So a difference has both errors' noise."""
    learners = {"noise": {"estimator": "known_learners.Noise"}}
    nothing = {"nothing": {"family": "normal", "sd": 1, "mean": 0}}
    floored = 0
    for seed in range(6):
        case = run_case(LINE | {"scenarios": nothing, "learners": learners, "replicates": 20}, seed)
        single, bag = (case.get(model, "squared_bias") for model in (case.single(), case.bag()))
        floors = [
            sum(shares @ shares for name, shares in e.noise.items() if "floor" in name) for e in (single, bag)
        ]
        floored += all(floors)
        assert case.get(case.bag(), "squared_bias_vs_single").se ** 2 >= sum(floors) * (1 - 1e-12)
    assert floored
