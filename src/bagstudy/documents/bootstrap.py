"""The bootstrap itself: how many rows a resample holds, and how well it imitates fresh samples."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from bagstudy import streams
from bagstudy.measures.estimate import Estimate

SIZES = (10, 100, 1_000, 10_000, 100_000)  # those of the note's Table 3.1
RESAMPLES = 1000
POLICIES, FREQUENCY, DRAWS = 1000, 0.1, 20_000


class Bootstrap(NamedTuple):
    shares: dict[int, Estimate]  # by n: the share of rows that a resample holds, counted
    distribution: pl.DataFrame

    def table(self) -> pl.DataFrame:
        rows = [(n, 1 - (1 - 1 / n) ** n, share.value, share.se) for n, share in self.shares.items()]
        return pl.DataFrame(rows, schema=["n", "formula", "estimate", "se"], orient="row")


def measure(seed: int) -> Bootstrap:
    return Bootstrap({n: _share_held(n, seed) for n in SIZES}, _distribution(seed))


def _draws(n: int, count: int, *stream: object) -> Iterator[np.ndarray]:
    """Counts from the same code that draws the trees' resamples."""
    from bagstudy import tree  # those who only read these results need not import numba

    plan = tree.Resampling(n, True, rows=n)
    return (tree.draw(plan, seed) for seed in streams.seeds(count, *stream))


def _share_held(n: int, seed: int) -> Estimate:
    held = np.array([np.count_nonzero(counts) for counts in _draws(n, RESAMPLES, seed, "share", n)])
    return Estimate.ratio(held, np.full(RESAMPLES, n), "resamples")


def _distribution(seed: int) -> pl.DataFrame:
    """The error of an observed claim frequency: its exact law, and the bootstrap's from one sample."""
    claims = streams.generator(seed, "portfolio").poisson(FREQUENCY, POLICIES)
    resampled = (
        np.array([counts @ claims for counts in _draws(POLICIES, DRAWS, seed, "distribution")]) - claims.sum()
    )
    expected, rows = round(POLICIES * FREQUENCY), []
    for excess in range(-4 * math.isqrt(expected), 4 * math.isqrt(expected) + 1):
        total = expected + excess
        exact = math.exp(total * math.log(expected) - expected - math.lgamma(total + 1))
        share = np.mean(resampled == excess)
        rows += [("truth", excess / POLICIES, exact, 0.0)]
        rows += [("bootstrap", excess / POLICIES, share, math.sqrt(share * (1 - share) / DRAWS))]
    return pl.DataFrame(rows, schema=["model", "x", "estimate", "se"], orient="row")
