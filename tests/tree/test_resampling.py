"""Draws against their exact distributions."""

import numpy as np
import pytest
from scipy import stats

from bagstudy import tree

DRAWS = 3000


def draws(plan):
    return np.array([tree.draw(plan, seed) for seed in range(DRAWS)])


def count_distribution(size, own, rows, replace):
    return stats.binom(size, own / rows) if replace else stats.hypergeom(rows, own, size)


def assert_follows(sample, distribution):
    """Spread each value over its step of the distribution function: the result must be uniform."""
    spread = distribution.cdf(sample) - np.random.default_rng(0).random(len(sample)) * distribution.pmf(
        sample
    )
    assert stats.kstest(spread, "uniform").pvalue > 1e-4


@pytest.mark.parametrize(
    ("size", "replace"),
    [(1, True), (7, True), (31, True), (2000, True), (1, False), (12, False), (29, False)],
)
def test_rows_are_drawn_evenly(size, replace):
    counts = draws(tree.Resampling(size, replace, rows=31))
    assert (counts.sum(axis=1) == size).all()
    for rows in ([0], [17], [30], range(10), range(0, 31, 2)):
        assert_follows(counts[:, rows].sum(axis=1), count_distribution(size, len(rows), 31, replace))


@pytest.mark.parametrize("replace", [True, False])
@pytest.mark.parametrize("fraction", [0.01, 0.5, 0.97])
@pytest.mark.parametrize("scale", [1, 30, 500])
def test_copies_are_drawn_like_the_rows_that_they_stand_for(replace, fraction, scale):
    copies = np.array([3 * scale, 0, 70 * scale, 1, 26 * scale, 2, 0])
    size = round(fraction * copies.sum())
    counts = draws(tree.Resampling(size, replace, copies=copies))
    assert (counts.sum(axis=1) == size).all()
    assert not counts[:, copies == 0].any()
    assert replace or (counts <= copies).all()
    for rows in ([0], [2], [3], [4], [5], [0, 4]):
        assert_follows(
            counts[:, rows].sum(axis=1), count_distribution(size, copies[rows].sum(), copies.sum(), replace)
        )


@pytest.mark.parametrize("copies", [[1] * 9, [4, 0, 900]])
def test_drawing_everything_without_replacement_gives_the_sample(copies):
    assert tree.draw(tree.Resampling(sum(copies), False, copies=copies), 3).tolist() == copies


@pytest.mark.parametrize("replace", [True, False])
def test_groups_are_drawn_whole(replace):
    counts = draws(tree.Resampling(2, replace, copies=[1, 1, 3, 1, 1, 1], groups=[0, 1, 0, 2, 3, 3]))
    np.testing.assert_array_equal(counts[:, 2], 3 * counts[:, 0])
    np.testing.assert_array_equal(counts[:, 4], counts[:, 5])
    assert_follows(counts[:, 4], count_distribution(2, 1, 4, replace))


def test_neighbouring_seeds_are_independent():
    counts = draws(tree.Resampling(100, True, rows=100)) - 1
    for shift in range(3):
        assert abs(np.mean(counts[1:] * np.roll(counts[:-1], shift, axis=1))) < 4 / np.sqrt(counts.size)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"size": 0, "rows": 3}, "size must be a whole number of at least 1"),
        ({"size": 4, "rows": 3}, "cannot draw 4 of 3 rows without"),
        ({"size": 3, "groups": [0, 0, 1]}, "cannot draw 3 of 2 groups"),
        ({"size": 1, "copies": [0, 0]}, "cannot draw 1 of 0 rows"),
        ({"size": 1, "copies": [1, -1]}, "copies must be"),
        ({"size": 1, "copies": [1], "groups": [0, 1]}, "equally long"),
        ({"size": 1}, "number of rows is unknown"),
    ],
)
def test_an_impossible_plan_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        tree.draw(tree.Resampling(replace=False, **arguments), 0)
