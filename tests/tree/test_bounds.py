"""The bound that lets the search skip a cut, against the cut's gain."""

import numpy as np
import pytest

from bagstudy.compiled import jit
from bagstudy.families import DISTRIBUTIONS
from bagstudy.families.tweedie import Tweedie
from bagstudy.tree import lanes, losses

FAMILIES = [*DISTRIBUTIONS.values(), *map(Tweedie, [1 + 1e-9, 1.05, 1.3, 1.8, 1.999])]
every_family = pytest.mark.parametrize("family", FAMILIES, ids=repr)


@jit(cache=False)
def gain_and_bound(loss, weights, means, is_tight):
    totals = weights * means
    parent = losses.parent_sums(weights.sum(), totals.sum())
    weight, total = lanes.zeros() + weights[0], lanes.zeros() + totals[0]
    loose = losses.loose_bound(losses.slopes(loss, parent.mean), weight, total, parent)
    bound = losses.gain_bound(loss, weight, total, parent) if is_tight else loose
    unit = losses.unit(loss, parent.mean)
    return unit * losses.gain(loss, weights[0], totals[0], parent), unit * lanes.at(bound, 0)


@every_family
@pytest.mark.parametrize("is_tight", [False, True])
def test_the_gain_is_the_drop_in_deviance_and_never_exceeds_its_bound(family, is_tight):
    rng = np.random.default_rng(0)
    for _ in range(3000):
        weights, means = 10 ** rng.uniform(-2, 2, 2), np.exp(rng.normal(0, rng.choice([0.3, 1, 2]), 2))
        if family.allows_mean(np.zeros(1))[0] or family.has_power:
            means[0] *= rng.random() < 0.8
        if family.is_probability:
            means = np.abs(rng.integers(2, size=2) - means / (1 + means))
        if (mean := np.average(means, weights=weights)) == pytest.approx(means[0], rel=1e-3):
            continue  # rounding would decide
        gain, bound = gain_and_bound(losses.Loss(*family.loss), weights, means, is_tight)
        assert gain == pytest.approx(weights @ family.deviance(means, np.full(2, mean)), rel=1e-6)
        assert gain <= bound * (1 + 1e-10)


@every_family
def test_the_bound_is_tight_where_the_children_differ_little(family):
    weights, means = np.array([3.0, 5.0]), np.array([0.3, 0.303])
    gain, bound = gain_and_bound(losses.Loss(*family.loss), weights, means, True)
    assert gain <= bound < 1.01 * gain


@every_family
@pytest.mark.parametrize(("is_tight", "other"), [(False, 0.303), (True, 0.5)])
def test_the_tight_bound_stays_near_the_gain_for_longer_than_the_loose(family, is_tight, other):
    weights, means = np.array([3.0, 5.0]), np.array([0.3, other])
    gain, bound = gain_and_bound(losses.Loss(*family.loss), weights, means, is_tight)
    assert gain <= bound * (1 + 1e-10) < 1.01 * gain
