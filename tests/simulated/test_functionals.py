import itertools

import numpy as np
import pytest

from bagstudy.documents import theory
from bagstudy.functionals import Functional

LOPSIDED = Functional(np.sin, lambda x, y: x * np.exp(y), lambda x, y, z: x**2 * np.cos(y) * (z + 2) + y)


def by_loops(functional, sample):
    kernels = enumerate((functional.psi1, functional.psi2, functional.psi3), start=1)
    return sum(np.mean([psi(*x) for x in itertools.product(sample, repeat=k)]) for k, psi in kernels if psi)


@pytest.mark.parametrize(
    ("n", "size", "replace"),
    [(n, m, r) for n in (1, 2, 4) for m in (1, 2, 3, 4) for r in (True, False) if r or m <= n],
)
def test_the_bagged_value_is_the_mean_over_all_resamples(n, size, replace):
    sample = np.random.default_rng(n).normal(size=n)
    resamples = itertools.product(sample, repeat=size) if replace else itertools.combinations(sample, size)
    expected = np.mean([by_loops(LOPSIDED, resample) for resample in resamples])
    assert LOPSIDED.bagged(sample, size, replace) == pytest.approx(expected, rel=1e-12)
    assert by_loops(LOPSIDED.bagged_kernels(n, size, replace), sample) == pytest.approx(expected, rel=1e-12)


def test_ties_and_rows_of_a_matrix():
    sample = np.array([[1.0, 2], [1, 2], [0, 5], [3, -1]])
    covariance = Functional(lambda x: x[..., 0] * x[..., 1], lambda x, y: -x[..., 0] * y[..., 1])
    assert covariance.plug_in(sample) == pytest.approx(np.cov(sample.T, ddof=0)[0, 1])
    expected = np.mean([np.cov(np.array(rows).T, ddof=0)[0, 1] for rows in itertools.combinations(sample, 3)])
    assert covariance.bagged(sample, 3, replace=False) == pytest.approx(expected)


@pytest.mark.parametrize("m", [3, 17, 40])
def test_closed_forms(m):
    x = np.random.default_rng(m).exponential(size=(n := 40))
    v, c, square = x.var(), np.mean((x - x.mean()) ** 3), x.mean() ** 2
    exact = {
        "variance": (v * (m - 1) / m, v * (m - 1) * n / (m * (n - 1))),
        "third moment": (
            c * (m - 1) * (m - 2) / m**2,
            c * (m - 1) * (m - 2) * n**2 / (m**2 * (n - 1) * (n - 2)),
        ),
        "squared mean": (square + v / m, square + v * (n - m) / (m * (n - 1))),
    }
    for name, values in exact.items():
        assert theory.FUNCTIONALS[name].bagged(x, m, [True, False]) == pytest.approx(values, rel=1e-10)


def test_counts_stand_for_many_samples():
    values, counts = np.array([0.0, 1, 4]), np.array([[1, 2, 3], [6, 0, 0]])
    expected = [LOPSIDED.bagged(np.repeat(values, row), 4, False) for row in counts]
    assert LOPSIDED.bagged(values, 4, False, counts) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("sample", "size", "replace"),
    [([1, 2], 3, False), ([1, 2], 0, True), ([1, 2], 1.5, True), ([], 1, True), ([np.nan], 1, True)],
)
def test_impossible_requests_are_refused(sample, size, replace):
    with pytest.raises(ValueError, match="must"):
        LOPSIDED.bagged(sample, size, replace)


def test_measured_effects_match_the_exact_ones_for_the_variance():
    """Bagging multiplies the plug-in variance by 1 − 1/m, and that statistic's moments are known."""
    effects, shares = theory.measure(seed=5).effects, theory.SIXTEENTHS / 16
    v, fourth = (shares @ (theory.VALUES - shares @ theory.VALUES) ** power for power in (2, 4))
    for n in theory.SIZES:
        keep = 1 - 1 / n
        exact = {
            "variance": (keep**2 - 1) * keep**2 * (fourth - v**2 * (n - 3) / (n - 1)) / n,
            "squared_bias": (v * keep**2 - v) ** 2 - (v * keep - v) ** 2,
        }
        for measure, value in exact.items():
            effect = effects["variance", measure, n, theory.BOOTSTRAP]
            assert abs(effect.value - value) < 4 * effect.se < abs(value) / 3
