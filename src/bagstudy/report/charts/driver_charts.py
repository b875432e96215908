"""Figures of what drives a table's predictions."""

import polars as pl

from bagstudy.measures.case import TableCase
from bagstudy.measures.models import CHOSEN_BAG
from bagstudy.report import labels
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.panels import dots, frame, over_exposure
from bagstudy.report.charts.table_series import shared

MOST_FEATURES = 24


def importance(case: TableCase) -> Figure:
    rises = list(case.importance.items())[:MOST_FEATURES]
    rows = frame((labels.model(CHOSEN_BAG), name, rise * 100) for name, rise in rises)
    caption = captions.join(
        "How much of its gain the best bag loses when one feature's values are shuffled among the held-out "
        "rows. A model that is misled in this way can lose more than its whole gain.",
        "Features that carry the same information share their importance.",
        f"These are the first {MOST_FEATURES} of {len(case.importance)}."
        * (len(case.importance) > len(rises)),
        "Bars span ±2 standard errors.",
    )
    axis = Axis("Gain lost when shuffled, in percentage points", zero=True)
    return Figure(
        "importance", "Which features matter", caption, [dots(rows, "", axis, "Feature")], legend=False
    )


def effects(case: TableCase) -> Figure | None:
    tables = {}
    for name in (name for name in case.importance if case.partial_dependence.get(name)):
        rows = [
            (labels.model(model), cell.label, value, cell.exposure)
            for model, cells in reversed(case.partial_dependence[name].items())
            for cell, value in (
                sorted(cells, key=lambda pair: labels.place(pair[0])) if name in case.categories else cells
            )
        ]
        table = pl.DataFrame(rows, ["series", "x", "estimate", "exposure"], orient="row")
        if table["x"].n_unique() > 1:
            tables[name] = table
    if not tables:
        return None
    y = shared(list(tables.values()), case)
    panels = [
        over_exposure(rows, name, None, y, name not in case.categories) for name, rows in tables.items()
    ]
    caption = captions.join(
        "Each point is the average prediction if every row had this level, or the middle value of this band, "
        "and kept its other features. This is called partial dependence.",
        "It describes the models, and does not show that a feature causes anything.",
        "The most important feature comes first.",
        "Levels that were merged with others are left out, and so is a feature with only one level left."
        * any(cell.typical is None for cells in case.diagnostics.features.values() for cell in cells),
        captions.shading(case),
    )
    return Figure("effects", "How the prediction moves with each feature", caption, panels)
