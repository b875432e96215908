"""Figures of what was fitted to single training sets."""

import polars as pl

from bagstudy.documents.figures.describing import about
from bagstudy.documents.settings import Setting
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis, spanning
from bagstudy.report.charts.error_charts import resample_series
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.fit_charts import along, curves, fits
from bagstudy.report.charts.panels import lines
from bagstudy.report.resample_sizes import size

MEMBERS, SAMPLES = 10, 10  # as many as the slides show
OVERLAID = 5


def one_sample(setting: Setting) -> Figure:
    case = setting.case
    sample, x = case.sample.with_columns(series=pl.lit("sample")), along(case)
    members = fits(case, "member").drop("trees").filter(pl.col("line") <= MEMBERS)
    truth, single = curves(case, ("truth",)), curves(case, ("truth", "single"))

    def both(*rows: pl.DataFrame) -> pl.DataFrame:
        return pl.concat(rows, how="diagonal")

    wide, close = (spanning(both(single, rows), "y") for rows in (sample, members))
    panels = [
        lines(both(sample, truth), "A training set and the true line", x, wide),
        lines(both(sample, single), "Its single stump", x, wide),
        lines(both(truth, members), f"The stumps of {members['line'].n_unique()} resamples", x, close),
        lines(curves(case, ("truth", "single", "bagged")), "The bag against the single stump", x, Axis("y")),
    ]
    caption = captions.join(
        "The last two panels each have a closer vertical scale of their own.", about(setting, False)
    )
    return Figure(setting.figure("one_sample"), "Bagging one training set", caption, panels)


def more_samples(setting: Setting) -> Figure:
    case = setting.case
    numbers = range(2, min(SAMPLES, case.replicates) + 1)
    samples = {number: curves(case, ("truth", "single", "bagged"), number) for number in numbers}
    y = spanning(pl.concat(samples.values()))
    panels = [lines(rows, f"Training set {n}", along(case), y, height=100) for n, rows in samples.items()]
    title = f"The same for {len(panels)} more training sets"
    return Figure(setting.figure("more_samples"), title, about(setting, False), panels, columns=3)


def both_ways(setting: Setting) -> Figure:
    """The smallest, a middle and the largest matched resamples, on the first three training sets."""
    case, shown = setting.case, {}
    pairs = sorted(case.bagging.matched, key=lambda pair: -pair[0].g)
    for number in range(1, min(3, case.replicates) + 1):
        for pair in dict.fromkeys([pairs[0], pairs[len(pairs) // 2], pairs[-1]]):
            bags = [
                curves(case, ("bagged",), number, each).with_columns(series=pl.lit(resample_series(each)))
                for each in pair
            ]
            shown[f"Set {number}, {size(pair[0])}"] = pl.concat([curves(case, ("truth",)), *bags])
    y = spanning(pl.concat(shown.values()))
    panels = [lines(rows, title, along(case), y, height=100) for title, rows in shown.items()]
    caption = captions.join("Each training set is shown at three resample sizes.", about(setting, False))
    title = "Both ways of resampling, on single training sets"
    return Figure(setting.figure("both_ways"), title, caption, panels, columns=3)


def steadiness(setting: Setting) -> Figure:
    case, count = setting.case, min(OVERLAID, setting.case.replicates)
    overlaid = {
        f"The {name} of {count} training sets": pl.concat(
            [
                *(
                    curves(case, (model,), number + 1).with_columns(line=number + 1)
                    for number in range(count)
                ),
                curves(case, ("truth",)),
            ],
            how="diagonal",
        )
        for model, name in (("single", "single trees"), ("bagged", "bags"))
    }
    y = spanning(pl.concat(overlaid.values()), "Claim frequency")
    panels = [lines(rows, title, along(case), y) for title, rows in overlaid.items()]
    caption = captions.join(about(setting, False), captions.held(case))
    return Figure(
        setting.figure("fit"), f"True and fitted claim frequency by {case.feature}", caption, panels
    )
