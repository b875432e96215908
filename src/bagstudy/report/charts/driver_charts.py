"""Figures of what drives a table's predictions."""

import polars as pl

from bagstudy.measures.case import TableCase
from bagstudy.report import labels, wording
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.panels import dots, frame, over_exposure

MOST_FEATURES = 24


def importance(case: TableCase) -> Figure:
    rows = frame(("bagged", name, rise) for name, rise in list(case.importance.items())[:MOST_FEATURES])
    caption = captions.join(
        f"How much the best bag's held-out {case.family.loss_name} rises when one feature's values are "
        "shuffled among the rows, as a share of a constant's.",
        "Features that carry the same information share their importance.",
        "Bars span ±2 standard errors.",
    )
    return Figure(
        "importance",
        "Which features matter",
        caption,
        [dots(rows, "", Axis("Gain lost when shuffled", zero=True, format="%"), "Feature")],
        legend=False,
    )


def effects(case: TableCase) -> Figure | None:
    panels = []
    for name in (name for name in case.importance if case.partial_dependence.get(name)):
        is_number = name not in case.categories
        rows = [
            (labels.series(model), cell.label, value, cell.exposure)
            for model, cells in case.partial_dependence[name].items()
            for cell, value in cells
        ]
        table = pl.DataFrame(rows, ["series", "x", "estimate", "exposure"], orient="row")
        panels.append(over_exposure(table, name, None, Axis(captions.unit(case)), is_number))
    rivals = [
        labels.in_sentence(model)
        for models in list(case.partial_dependence.values())[:1]
        for model in models
        if model.kind == "rival"
    ]
    caption = captions.join(
        "The mean prediction if every row had this level, or the middle value of this band, and kept its "
        "other features.",
        "This is called partial dependence. The most important feature comes first.",
        f"The rival is {wording.listed(rivals)}." * bool(rivals),
        captions.shading(case),
    )
    return Figure("effects", "The effect of each feature", caption, panels) if panels else None
