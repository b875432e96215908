"""How the number of trees decides what the slides saw of the resample size."""

import polars as pl

from bagstudy.documents.claims.curves import series
from bagstudy.documents.claims.ledger import Claim
from bagstudy.documents.settings import Setting
from bagstudy.measures.models import CONSTANT
from bagstudy.report import wording
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis
from bagstudy.report.charts.drawn import Control
from bagstudy.report.charts.error_charts import against_resamples, from_zero, resample_series, size_axis
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.panels import Point, frame, lines
from bagstudy.report.resample_sizes import alpha, size, way

TREES = (25, 50, 75, 100, 150, 200, 300, 500, 1000, 2000)


def growing_bag(setting: Setting) -> Figure:
    """Under squared error a bag of B has the endless bag's error plus w / B, so no B needs a fit."""
    case, (resamples, _) = setting.case, next(series(setting.case))
    limit, within = (
        {resample: case.get(case.member(resample=resample), measure) for resample in resamples}
        for measure in ("limit_excess_error", "within_variance")
    )
    errors = {
        b: {r: limit[r] + within[r] / b for r in resamples} for b in sorted({*TREES, case.bagging.trees})
    }
    fixed: list[Point] = [("constant", None, case.get(CONSTANT, "excess_error"))]
    fixed += [("endless", alpha(resample), error) for resample, error in limit.items()]
    bags = [
        frame(("bagged", alpha(resample), error) for resample, error in found.items()).with_columns(
            trees=trees
        )
        for trees, found in errors.items()
    ]
    rows, x = pl.concat([frame(fixed), *bags], how="diagonal_relaxed"), size_axis(resamples)
    noise = frame(("member", alpha(resample), spread) for resample, spread in within.items())
    panels = [
        lines(rows, "The error of the bag", x, from_zero(rows, "Excess error"), 230, moved_by=("trees",)),
        lines(noise, "How much its members disagree", x, Axis("Variance within a bag", zero=True), 230),
    ]
    readouts = []
    for trees, found in errors.items():
        best = min(found, key=lambda resample: found[resample].value)
        text = f"With {trees:,} trees the error is lowest at {size(best)}, where it is "
        readouts.append(({"trees": trees}, f"{text}{wording.number(found[best].value, 2)}."))
    slider = Control("trees", "Trees in the bag", [(b, f"{b:,}") for b in errors], case.bagging.trees)
    caption = captions.join(
        f"{setting.name}, drawn {way(resamples[0])}. Bags of {case.bagging.trees} were fitted. The error of",
        "any other bag is the endless bag's plus the second panel's variance over the number of trees.",
        captions.BANDS,
    )
    title = "The best resample size depends on the number of trees"
    return Figure("claims-more_trees", title, caption, panels, controls=(slider,), readouts=tuple(readouts))


def variances(settings: list[Setting], claim: Claim) -> Figure:
    """S9 in every setting, with a ring wherever smaller resamples gave clearly more variance."""
    panels = []
    for setting in sorted(settings, key=lambda each: (each.study, each.case.train_size), reverse=True):
        fitted = next(case for case in claim.cases if case.check.case == setting.name)
        failing = [c for c in fitted.check.comparisons if fitted.outcome(c) == "contradicted"]
        ringed = [(resample_series(each), alpha(each)) for c in failing for each in c.at]
        rows = against_resamples(setting.case, setting.learner, "variance")
        x, y = size_axis(setting.case.bagging.resamples), Axis("Variance", zero=True)
        panels.append(lines(rows, setting.short_name, x, y, 130, ringed=ringed))
    caption = captions.join(
        "If smaller resamples are steadier, each curve rises from left to right. A ring marks a bag that has",
        "clearly more variance than one with larger resamples. The single tree is left off.",
        captions.BANDS,
    )
    title = "Variance against the resample size, in every setting"
    return Figure("claims-variances", title, caption, panels, columns=3)
