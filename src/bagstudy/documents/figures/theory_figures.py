"""Figures that involve no learner: the bootstrap itself, and the slides' theory."""

import polars as pl

from bagstudy.documents import bootstrap, theory
from bagstudy.measures.estimate import Estimate
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis
from bagstudy.report.charts.error_charts import resample_series, size_axis
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.panels import Point, frame, lines
from bagstudy.report.resample_sizes import alpha

_MEASURES = {"squared_bias": "Squared bias", "variance": "Variance"}
_THEORY = (
    "These bags are endless, since they average over all resamples. "
    f"We drew {theory.SAMPLES:,} samples of each size from a skewed count with values from 0 to 4."
)


def bootstrap_share(result: bootstrap.Bootstrap) -> Figure:
    table = result.table()
    counted = table.select("estimate", "se", series=pl.lit("bootstrap"), x="n")
    formula = table.select(series=pl.lit("formula"), x="n", estimate="formula")
    x = Axis("Rows, n", log=True, ticks=bootstrap.SIZES, format=",d")
    panel = lines(
        pl.concat([formula, counted], how="diagonal"), "", x, Axis("Share of rows held", format=".1%"), 170
    )
    caption = (
        f"The note's Table 3.1 as a curve, by formula and by counting {bootstrap.RESAMPLES:,} resamples "
        f"of each size. {captions.BANDS}"
    )
    return Figure("bootstrap-share", "The share of rows in a bootstrap sample", caption, [panel])


def bootstrap_distribution(result: bootstrap.Bootstrap) -> Figure:
    rows = result.distribution.select(
        pl.col("model").replace("truth", "exact").alias("series"), "x", "estimate", "se"
    )
    panel = lines(
        rows, "", Axis("Error of the observed claim frequency"), Axis("Probability", zero=True), 190
    )
    caption = (
        f"A portfolio has {bootstrap.POLICIES:,} policies with a true frequency of {bootstrap.FREQUENCY}. "
        "One curve shows how far the observed frequency strays from portfolio to portfolio. The other shows "
        f"how far it strays in {bootstrap.DRAWS:,} resamples of a single portfolio. {captions.BANDS}"
    )
    return Figure("bootstrap-distribution", "The bootstrap imitates fresh samples", caption, [panel])


def functional_effects(result: theory.Theory) -> Figure:
    n, panels = theory.SIZES[len(theory.SIZES) // 2], []
    for measure, title in _MEASURES.items():
        for name in theory.FUNCTIONALS:
            points: list[Point] = [("single", None, Estimate(0))]
            points += [
                (
                    resample_series(resample),
                    alpha(resample),
                    result.effects[name, measure, n, resample] * n**2,
                )
                for resample in theory.SCHEMES
            ]
            x = size_axis(theory.SCHEMES)
            panels += [lines(frame(points), f"{title} of the {name}", x, Axis("Change, times n²"), 150)]
    caption = (
        f"What bagging adds to each statistic's squared bias and variance, in samples of n = {n} values. "
        f"{_THEORY} {captions.BANDS}"
    )
    return Figure(
        "functionals-effects", "Bagged statistics against the resample size", caption, panels, columns=3
    )


def functional_rates(result: theory.Theory) -> Figure:
    panels = []
    for measure, title in _MEASURES.items():
        for name in theory.FUNCTIONALS:
            series = {"with": result.effect(name, measure), "gap": result.gap(name, measure)}
            points: list[Point] = [
                (key, n, -effect if effect.value < 0 else effect)
                for key, effects in series.items()
                for n, effect in zip(theory.SIZES, effects, strict=True)
            ]
            start = 5 * abs(series["with"][0].value)
            points += [
                ("rate", n, Estimate(start * (theory.SIZES[0] / n) ** 2))
                for n in (theory.SIZES[0], theory.SIZES[-1])
            ]
            x = Axis("Sample size, n", log=True, ticks=theory.SIZES, format="d")
            y = Axis(
                "Size of the change",
                log=True,
                ticks=[10.0**power for power in range(-12, 0, 2)],
                format=".0e",
            )
            panels += [lines(frame(points), f"{title} of the {name}", x, y, 150)]
    caption = (
        "The effect of bagging with the ordinary bootstrap, and its gap to that of drawing half the rows "
        f"without replacement. Both axes are logarithmic, so order 1/n² is a slope of −2. {_THEORY}"
    )
    return Figure(
        "functionals-rates", "Bagged statistics against the sample size", caption, panels, columns=3
    )
