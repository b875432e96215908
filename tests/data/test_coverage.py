"""A small, seeded version of `benchmarks/intervals`."""

import importlib

import pytest
from scipy.stats import binom

from bagstudy.home import HOME

pytestmark = pytest.mark.slow

TABLES = 25


@pytest.fixture
def trials(monkeypatch):
    monkeypatch.syspath_prepend(HOME / "benchmarks/intervals")
    return importlib.import_module("trials")


@pytest.mark.parametrize(("family", "signal"), [("normal", "smooth"), ("gamma", "none")])
def test_intervals_cover_the_truth(trials, family, signal):
    found = trials.summary(trials.Population(family, signal, 300), TABLES)
    assert found["coverage"] * TABLES >= binom.ppf(0.025, TABLES, 0.93)
    if signal == "none":
        assert found["false_helps"] * TABLES <= binom.ppf(0.975, TABLES, 0.025)
    else:
        assert max(found["single_over_best"], found["bag_over_best"]) < 1.2
