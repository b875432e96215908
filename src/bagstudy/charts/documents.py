"""Figures that belong to the two documents alone, and the one that sums up a run."""

import polars as pl

from bagstudy import wording
from bagstudy.charts import captions
from bagstudy.charts.axes import Axis, spanning
from bagstudy.charts.errors import against_trees, g_axis, trees_axis, way_series
from bagstudy.charts.figure import Figure
from bagstudy.charts.names import figure_name
from bagstudy.charts.panels import Point, dots, frame, lines
from bagstudy.job import ladder
from bagstudy.measures import bootstrap, theory
from bagstudy.measures.case import Case
from bagstudy.measures.estimate import Estimate

MOST_ROWS = 30
_MEASURES = {"squared_bias": "Squared bias", "variance": "Variance"}
_THEORY = f"Bagging is exact; {theory.SAMPLES:,} samples of each size from a skewed count with values 0 to 4."


def headline(studies: dict[str, list[Case]]) -> Figure:
    points: list[Point] = [("single", None, Estimate(1))]
    for study, cases in studies.items():
        for case in cases:
            for job in sorted(case.jobs, key=lambda job: job.learner) if len(cases) == 1 else case.jobs[:1]:
                sizes = len({other.train_size for other in cases}) > 1
                name = (
                    job.learner if len(cases) == 1 else f"{case.scenario}{f', {case.train_size:,}' * sizes}"
                )
                for model in (case.member(job.learner), case.bag(job.learner)):
                    points += [(model.kind, f"{study}: {name}", case.get(model, "excess_error_over_single"))]
    axis = Axis("Excess error, as a share of the single model's", zero=True, format=".0%")
    caption = captions.join(
        "The expected loss above the true model's, for one member and for the whole bag, with the ordinary",
        "bootstrap or the resample nearest to it. A dot left of the line beats the single model.",
        captions.BANDS,
    )
    return Figure(
        "overview",
        "What bagging does to the error",
        caption,
        [dots(frame(points[: 1 + 2 * MOST_ROWS]), "", axis)],
    )


def figure_3_1(study: str, case: Case) -> Figure:
    job, most = case.job, min(10, case.job.trees)
    loss = f"Mean {wording.LOSSES[case.family]}"
    paired: list[Point] = [
        ("single", None, Estimate(0)),
        ("member", None, case.get(case.member(), "validation_error_vs_single")),
    ]
    paired += [("bagged", b, case.get(case.bag(trees=b), "validation_error_vs_single")) for b in ladder(most)]
    further = [
        *against_trees(case, job, "excess_error"),
        ("endless", None, case.get(case.member(), "limit_excess_error")),
    ]
    estimated, exact = (
        frame(against_trees(case, job, m, most)) for m in ("validation_error", "generalization_error")
    )
    y = spanning(pl.concat([estimated, exact]), loss)
    panels = [
        lines(estimated, "Estimated on validation sets", trees_axis(most), y),
        lines(exact, "Exact over the population", trees_axis(most), y),
        lines(
            frame(paired),
            "Validation sets, paired with the single tree",
            trees_axis(most),
            Axis("Difference"),
        ),
        lines(
            frame(further), "Beyond the note's range", trees_axis(job.trees), Axis("Excess error", zero=True)
        ),
    ]
    caption = captions.join(
        "The note's Figure 3.1. The first panel's bands are wide because validation sets differ from each "
        "other;",
        "all models share them, so the paired differences are far more precise.",
        captions.settings(case),
        captions.BANDS,
    )
    return Figure(
        figure_name(study, "trees"), "Generalization error against the number of trees", caption, panels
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
        f"The note's Table 3.1, by formula and by counting {bootstrap.RESAMPLES:,} resamples of each size. "
        f"{captions.BANDS}"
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
        f"The note's section 3.2. The claim frequency of {bootstrap.POLICIES:,} policies whose true "
        "frequency is "
        f"{bootstrap.FREQUENCY}: the exact law of its error, and its error in {bootstrap.DRAWS:,} resamples "
        f"of one portfolio. {captions.BANDS}"
    )
    return Figure("bootstrap-distribution", "The bootstrap imitates fresh samples", caption, [panel])


def functional_effects(result: theory.Theory) -> Figure:
    n, panels = theory.SIZES[len(theory.SIZES) // 2], []
    for measure, title in _MEASURES.items():
        for name in theory.FUNCTIONALS:
            points: list[Point] = [("single", None, Estimate(0))]
            points += [
                (way_series(way), way.g, result.effects[name, measure, n, way] * n**2) for way in theory.WAYS
            ]
            x = g_axis(tuple(theory.WAYS))._replace(title="g")
            panels += [lines(frame(points), f"{title} of the {name}", x, Axis("Change × n²"), 150)]
    caption = (
        "The slides' results 2 to 4: what bagging adds to each statistic's squared bias and variance, at n "
        f"= {n}. {_THEORY} {captions.BANDS}"
    )
    return Figure(
        "functionals-effects", "Bagged functionals against the resample size", caption, panels, columns=3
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
            x = Axis("n", log=True, ticks=theory.SIZES, format="d")
            y = Axis(
                "Size of the change",
                log=True,
                ticks=[10.0**power for power in range(-12, 0, 2)],
                format=".0e",
            )
            panels += [lines(frame(points), f"{title} of the {name}", x, y, 150)]
    caption = (
        "The slides' results 1 and 4, on logarithmic axes: the effect of the ordinary bootstrap, and its "
        f"gap to half-sampling. {_THEORY}"
    )
    return Figure(
        "functionals-rates", "Bagged functionals against the sample size", caption, panels, columns=3
    )
