"""The built-in rivals, called directly, against known truths and unpenalised fits."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import (
    GammaRegressor,
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    TweedieRegressor,
)

from bagstudy.families import FAMILIES
from bagstudy.learners.rivals import boosting, inner_folds, linear, splines
from bagstudy.sources.samples import Sample

pytestmark = pytest.mark.filterwarnings("error")

LEVELS = np.array([0, 0, 4])  # km, age and region
NUMERIC = ["normal", "poisson", "gamma", "tweedie"]


def rivals(*modules):
    return pytest.mark.parametrize("rival", modules, ids=lambda module: module.__name__.split(".")[-1])


every_rival = rivals(linear, splines, boosting)
every_family = pytest.mark.parametrize("name", [*NUMERIC, "binomial", "categorical"])


def features(rows, seed=0):
    rng = np.random.default_rng(seed)
    return np.column_stack(
        [rng.uniform(0, 30_000, rows).round(-1), rng.integers(18, 80, rows), rng.integers(0, 4, rows)]
    )


def straight(x):
    return x[:, 0] / 20_000 - x[:, 1] / 100 + np.array([0, 0.3, -0.3, 0.1])[x[:, 2].astype(int)]


def truth(name, link):
    return {"normal": link + 5, "binomial": expit(2 * link), "categorical": (link > 0) * 1.0}.get(
        name, np.exp(link)
    )


def sample(name, x, link, seed=0):
    rng = np.random.default_rng(seed + 100)
    mean, exposure = truth(name, link), rng.uniform(2, 6, len(x))
    if name == "categorical":
        return Sample(x, (4 * link + rng.logistic(size=len(x)) > 0) * 1.0)
    if name == "normal":
        return Sample(x, rng.normal(mean, exposure**-0.5), exposure)
    if name == "binomial":
        return Sample(x, rng.binomial(trials := np.ceil(exposure).astype(int), mean) / trials, trials * 1.0)
    if name == "tweedie":
        return Sample(x, FAMILIES[name].draw(mean, 1 / exposure, rng), exposure)
    y = rng.poisson(mean * exposure) if name == "poisson" else rng.gamma(exposure, mean)
    return Sample(x, y / exposure, exposure)


def portfolio(name, rows=600):
    x = features(rows)
    return sample(name, x, straight(x))


def fit(rival, name, train, levels=LEVELS, seed=1):
    return rival.fit(FAMILIES[name], train, levels, seed)


def explained(name, predicted, link):
    """The share of the best constant's excess error that the predictions remove."""
    family, mean = FAMILIES[name], truth(name, link)
    constant = np.full(len(mean), family.constant(mean, np.ones(len(mean))))
    return 1 - family.deviance(mean, predicted).sum() / family.deviance(mean, constant).sum()


def assert_valid(name, predicted, train):
    assert np.isfinite(predicted).all()
    if FAMILIES[name].has_positive_mean:
        assert (predicted > 0).all()
    if FAMILIES[name].is_probability:
        assert (predicted < 1).all()
    if FAMILIES[name].has_classes:
        assert np.isin(predicted, train.y).all()


@every_family
def test_the_glm_is_close_to_an_unpenalised_one(name):
    def dummies(x):
        return np.column_stack([x[:, :2] / [1e4, 10], x[:, 2:] == [1, 2, 3]])

    exact = {"solver": "newton-cholesky", "tol": 1e-10}
    reference = {
        "normal": LinearRegression(),
        "poisson": PoissonRegressor(alpha=0, **exact),
        "gamma": GammaRegressor(alpha=0, **exact),
        "tweedie": TweedieRegressor(power=1.5, alpha=0, **exact),
        "binomial": LogisticRegression(C=np.inf, **exact),
        "categorical": LogisticRegression(C=np.inf, **exact),
    }[name]
    train, new = portfolio(name), features(500, 1)
    if name == "binomial":  # a row per trial
        rows = np.arange(train.size).repeat(train.weight.astype(int))
        events = np.concatenate(
            [np.arange(n) < round(n * y) for n, y in zip(train.weight, train.y, strict=True)]
        )
        expected = reference.fit(dummies(train.x[rows]), events).predict_proba(dummies(new))[:, 1]
    else:
        expected = reference.fit(dummies(train.x), train.y, train.weight).predict(dummies(new))
    assert np.isclose(fit(linear, name, train)(new), expected, rtol=0.01).mean() >= (
        0.99 if name == "categorical" else 1
    )


@every_family
@rivals(splines, boosting)
def test_a_curve_is_found(rival, name):
    x, new = features(2000), features(1000, 1)
    predict = fit(rival, name, sample(name, x, np.cos(x[:, 1] / 8)))
    assert explained(name, predict(new), np.cos(new[:, 1] / 8)) > 0.9


@every_family
def test_boosting_finds_an_interaction(name):
    def link(x):
        return np.where((x[:, 1] < 40) == (x[:, 2] == 1), 0.7, -0.7)

    x, new = features(2000), features(1000, 1)
    assert explained(name, fit(boosting, name, sample(name, x, link(x)))(new), link(new)) > 0.9


@every_rival
def test_three_classes_keep_their_codes(rival):
    def classes(x):
        return np.array([4.0, 0, 2])[np.digitize(x[:, 1], [40, 60])]

    x, new = features(600), features(300, 1)
    assert (fit(rival, "categorical", Sample(x, classes(x)))(new) == classes(new)).mean() > 0.95


@every_family
@every_rival
def test_an_outlier_does_not_ruin_its_feature(rival, name):
    train, new = portfolio(name), features(500, 1)
    train.x[7, 0] = 30_000
    clean = fit(rival, name, train)
    train.x[7, 0] = 99_999_999
    spoilt = fit(rival, name, train)
    assert explained(name, spoilt(new), straight(new)) > explained(name, clean(new), straight(new)) - 0.01
    far, edge = np.array([[99_999_999.0, 40, 1]]), np.array([[30_000.0, 40, 1]])
    for predict in (clean, spoilt):
        assert predict(far) == pytest.approx(predict(edge), rel=0.01)


@every_rival
def test_a_number_that_is_nearly_always_zero_is_used(rival):
    x = (np.arange(4000)[:, None] < 30) * 1.0
    predict = fit(rival, "normal", sample("normal", x, 3 * x[:, 0]), np.array([0]))
    assert predict(np.array([[0.0], [1.0]])) == pytest.approx([5, 8], abs=0.3)


@pytest.mark.parametrize("column", [0, 2])
@every_rival
def test_a_missing_value_has_its_own_effect(rival, column):
    x = features(1000)
    x[::4, column] = np.nan
    link = np.isnan(x[:, column]) * 1.0
    assert explained("poisson", fit(rival, "poisson", sample("poisson", x, link))(x), link) > 0.9


@every_family
@every_rival
@pytest.mark.parametrize("table", ["one row", "ten rows", "one group", "empty columns", "one odd response"])
def test_awkward_tables_give_valid_predictions(rival, name, table):
    train = portfolio(name, {"one row": 1, "ten rows": 10}.get(table, 60))
    if table == "one group":
        train = train._replace(groups=np.zeros(60, dtype=int))
    if table == "empty columns":
        train.x[:, 0], train.x[1:, 1], train.x[:, 2] = 3, np.nan, np.nan
    if table == "one odd response":  # a single claim, or a class of one row
        train = train._replace(y=(np.arange(60) == 5) + 1.0 * (name == "gamma"))
    new = np.array([[np.nan] * 3, [1e300, -1e300, 4], [np.inf, -np.inf, 3], *train.x])
    assert_valid(name, fit(rival, name, train)(new), train)


@every_rival
def test_rows_without_claims_predict_half_a_claim_and_one_class_predicts_itself(rival):
    train = portfolio("poisson", 50)._replace(y=np.zeros(50))
    assert fit(rival, "poisson", train)(train.x) @ train.exposure == pytest.approx(0.5)
    assert (fit(rival, "categorical", Sample(train.x, np.full(50, 2.0)))(train.x) == 2).all()


@every_rival
def test_an_unseen_level_lies_among_the_others(rival):
    train = portfolio("poisson")
    predict = fit(rival, "poisson", train.take(train.x[:, 2] != 3))
    rates = predict(np.array([[15_000.0, 40, level] for level in range(5)]))
    assert rates[:3].min() <= rates[3] == rates[4] <= rates[:3].max()


@every_family
@every_rival
def test_thousands_of_levels_are_used(rival, name):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.integers(0, 2000, 12_000), rng.random(12_000)])
    link = rng.choice([-0.7, 0.7], 2000)[x[:, 0].astype(int)]
    train = sample(name, x, link)
    predict = fit(rival, name, train, np.array([2000, 0]))
    assert explained(name, predict(x), link) > 0.75
    assert_valid(name, predict(np.array([[2000, 0.5], [np.nan, 0.5]])), train)


@rivals(splines, boosting)
def test_tuning_keeps_groups_together(rival):
    """Each group is one noisy row ten times over. Only tuning that splits groups finds it worth learning."""
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(100), 10)
    x = np.column_stack([rng.random((100, 8)), np.arange(100)])[groups]
    train, levels = Sample(x, rng.normal(size=100)[groups]), np.array([0] * 8 + [100])
    assert fit(rival, "normal", train, levels)(x).std() > 0.6
    assert fit(rival, "normal", train._replace(groups=groups), levels)(x).std() < 0.3


@every_rival
def test_a_claim_on_a_tiny_exposure_does_not_flatten_the_fit(rival):
    train, new = portfolio("poisson"), features(500, 1)
    train.exposure[0], train.y[0] = 1e-7, 1e7
    assert explained("poisson", fit(rival, "poisson", train)(new), straight(new)) > 0.85


def test_large_tables_are_tuned_on_fewer_folds():
    train = portfolio("normal", 1000)
    fold = inner_folds.deal(train, 0)
    for enough, held_out in ((150, [200]), (500, [200] * 3), (5000, [200] * 5)):
        splits = inner_folds.splits(FAMILIES["normal"], train, fold, enough)
        assert [held.size for _, held in splits] == held_out


@every_family
@every_rival
def test_a_seed_repeats_its_predictions(rival, name):
    train = portfolio(name, 200)
    first, second = (fit(rival, name, train, seed=2**63 + 5)(train.x) for _ in range(2))
    assert (first == second).all()


@every_family
@every_rival
@pytest.mark.parametrize("factor", [1e8, 1e-8, 0.1])
def test_no_unit_matters(rival, name, factor):
    train, new = portfolio(name, 400), features(500, 1)
    train = train.take(train.x[:, 1] % 2 == 0)  # new ages lie halfway between the fitted ones
    expected = fit(rival, name, train)(new)
    units = np.array([factor, factor, 1])
    assert fit(rival, name, train._replace(x=train.x * units))(new * units) == pytest.approx(expected)
    if name in NUMERIC:
        assert fit(rival, name, train._replace(y=train.y / factor))(new) * factor == pytest.approx(expected)
        assert fit(rival, name, train._replace(exposure=train.exposure * factor))(new) == pytest.approx(
            expected
        )


@every_rival
def test_trials_of_one_outcome_predict_half_a_trial_of_the_other(rival):
    x = features(49)
    for y, expected in ((0.0, 0.01), (1.0, 0.99)):
        assert fit(rival, "binomial", Sample(x, np.full(49, y)))(x) == pytest.approx(expected)
