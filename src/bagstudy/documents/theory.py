"""The slides' theory, measured: what exact bagging does to the bias and variance of three statistics."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from bagstudy import streams
from bagstudy.bagging import Resample
from bagstudy.evaluation.totals import GROUPS
from bagstudy.functionals import Functional
from bagstudy.measures.estimate import Estimate

FUNCTIONALS = {
    "variance": Functional(lambda x: x**2, lambda x, y: -x * y),
    "squared mean": Functional(psi2=lambda x, y: x * y),
    "third moment": Functional(lambda x: x**3, lambda x, y: -3 * x**2 * y, lambda x, y, z: 2 * x * y * z),
}
# A skewed count. With few values, a sample is a short vector of counts, and can be drawn very often.
VALUES, SIXTEENTHS = np.arange(5.0), np.array([8, 4, 2, 1, 1])
SIZES = (120, 240, 480, 960, 1920)  # every resample size below is a whole number for each
G = (0.25, 0.5, 1, 2, 4)
SCHEMES = [Resample.at_g(g, replace) for replace in (True, False) for g in G]
BOOTSTRAP, HALVES = Resample(True, 1.0), Resample(False, 0.5)
SAMPLES = 200_000
MEASURES = ("squared_bias", "variance")


class Theory(NamedTuple):
    """Keyed by functional, measure, n and resample: the bagged statistic's value minus the plain one's."""

    effects: dict[tuple[str, str, int, Resample], Estimate]

    def effect(self, name: str, measure: str) -> list[Estimate]:
        """Of the ordinary bootstrap, at each n."""
        return [self.effects[name, measure, n, BOOTSTRAP] for n in SIZES]

    def gap(self, name: str, measure: str) -> list[Estimate]:
        """Between half-sampling and the ordinary bootstrap, at each n."""
        return [
            self.effects[name, measure, n, HALVES] - self.effects[name, measure, n, BOOTSTRAP] for n in SIZES
        ]

    def table(self) -> pl.DataFrame:
        rows: list[tuple[object, ...]] = [
            (f, n, *resample.rounded(), f"{m}_effect", e.value, e.se)
            for (f, m, n, resample), e in self.effects.items()
        ]
        for name, measure in product(FUNCTIONALS, MEASURES):
            for kind, resample, series in (("effect", BOOTSTRAP, self.effect), ("gap", HALVES, self.gap)):
                rate = exponent(series(name, measure))
                rows.append(
                    (name, None, *resample.rounded(), f"{measure}_{kind}_exponent", rate.value, rate.se)
                )
            gaps = zip(SIZES, self.gap(name, measure), strict=True)
            rows += [(name, n, *HALVES.rounded(), f"{measure}_gap", gap.value, gap.se) for n, gap in gaps]
        columns = ["functional", "n", "replace", "fraction", "g", "measure", "estimate", "se"]
        return pl.DataFrame(rows, schema=columns, orient="row", infer_schema_length=None)


def exponent(series: list[Estimate], sizes: Sequence[int] = SIZES) -> Estimate:
    """The least-squares slope of ln |effect| against ln n."""
    centred = np.log(sizes) - np.log(sizes).mean()
    slopes = centred / (centred @ centred)
    return sum(
        (effect.log_abs() * float(slope) for effect, slope in zip(series, slopes, strict=True)), Estimate(0)
    )


def measure(seed: int) -> Theory:
    effects = {}
    for n in SIZES:
        counts = streams.generator(seed, "functionals", n).multinomial(n, SIXTEENTHS / 16, SAMPLES)
        for name, functional in FUNCTIONALS.items():
            truth = functional.plug_in(VALUES, SIXTEENTHS)
            errors = functional.plug_in(VALUES, counts) - truth
            bagged = functional.bagged(
                VALUES,
                [resample.size(n) for resample in SCHEMES],
                [resample.replace for resample in SCHEMES],
                counts,
            )
            # The error's linear part has mean 0 and nearly all the noise, so bias is measured without it.
            linear = (counts / n - SIXTEENTHS / 16) @ _influence(functional)
            plain = _bias_and_variance(errors, linear, n)
            for resample, values in zip(SCHEMES, bagged, strict=True):
                for measure, after, before in zip(
                    MEASURES, _bias_and_variance(values - truth, linear, n), plain, strict=True
                ):
                    effects[name, measure, n, resample] = after - before
    return Theory(effects)


def _influence(functional: Functional) -> np.ndarray:
    """How T moves with the share of each value: the change from one more observation among very many."""
    many = SIXTEENTHS * 2**16
    one_more = many + np.eye(len(VALUES), dtype=int)
    return (functional.plug_in(VALUES, one_more) - functional.plug_in(VALUES, many)) * many.sum()


def _bias_and_variance(errors: np.ndarray, linear: np.ndarray, n: int) -> tuple[Estimate, Estimate]:
    def mean(values: np.ndarray) -> Estimate:
        return Estimate.ratio(
            values.reshape(GROUPS, -1).sum(axis=1), np.full(GROUPS, SAMPLES // GROUPS), f"samples of {n}"
        )

    bias = mean(errors - linear)
    squared_bias = bias * bias - bias.se**2
    return squared_bias, mean(errors**2) - squared_bias
