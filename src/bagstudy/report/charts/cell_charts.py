"""Figures of actual against expected, in cells of a table's held-out rows."""

from collections.abc import Callable, Iterable

import polars as pl

from bagstudy.measures.answer import answer
from bagstudy.measures.case import TableCase
from bagstudy.measures.diagnostics import Cell, lift
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, Model
from bagstudy.report import labels
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis, spanning
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.panels import Point, dots, frame, lines, over_exposure, stacks
from bagstudy.report.charts.table_series import shared

ACTUAL = "Black bars span ±2 standard errors of the actual value."


def _compared(case: TableCase) -> list[Model]:
    """The models that are drawn together. Of the rivals, that is only the best."""
    rivals = [each.model for each in answer(case).standings if each.model.kind in ("glm", "rival")]
    return [CHOSEN_BAG, CHOSEN_SINGLE, *rivals[:1]]


def _by_cell(cells: list[Cell], models: list[Model]) -> pl.DataFrame:
    rows = [
        (series, cell.label, value.value, value.se or None, cell.rows, cell.exposure)
        for cell in cells
        for series, value in [
            ("actual", cell.actual),
            *((labels.model(model), Estimate(cell.expected[model])) for model in models),
        ]
    ]
    schema = {"series": str, "x": str, "estimate": float, "se": float, "rows": int, "exposure": float}
    return pl.DataFrame(rows, schema, orient="row")


def _merged(cells: Iterable[Cell]) -> str:
    words = "“(other)” holds what is rare, or was merged so that no number describes fewer than ten rows."
    return words * any(cell.label == "(other)" for cell in cells)


def _periods(case: TableCase) -> Figure | None:
    if not (cells := case.diagnostics.periods):
        return None
    rows, time = _by_cell(cells, _compared(case)), case.source.validation.time
    panels = [over_exposure(rows, "Actual and expected", time, shared([rows], case), True)]
    if case.family.has_positive_mean:
        ratios: list[Point] = [("equal", None, Estimate(1))]
        ratios += [
            (labels.model(CHOSEN_BAG), cell.label, cell.actual / cell.expected[CHOSEN_BAG]) for cell in cells
        ]
        y = Axis("Actual over expected", format="%")
        panels += [lines(frame(ratios), "How far the best bag was off", Axis(time), y, 170)]
    caption = captions.join(
        "Each period is predicted from all the periods before it.",
        captions.shading(case),
        _merged(cells),
        "Bars span ±2 standard errors of the actual value.",
    )
    return Figure("periods", "Actual against expected, by period", caption, panels)


def _classes(case: TableCase) -> Figure | None:
    if not (cells := sorted(case.diagnostics.classes, key=labels.place)):
        return None
    shares: list[Point] = [("actual", cell.label, cell.actual) for cell in cells]
    shares += [
        (labels.model(m), cell.label, Estimate(cell.expected[m])) for m in _compared(case) for cell in cells
    ]
    caption = captions.join(
        f"The share of held-out rows in each class of “{case.source.data.response}”, and the share that each "
        "model puts there.",
        _merged(cells),
        ACTUAL,
    )
    panel = dots(frame(shares), "", Axis("Share of rows", zero=True, format="%"), "Class")
    return Figure("calibration", "Actual against predicted classes", caption, [panel])


def _calibration(case: TableCase) -> Figure | None:
    bands = {
        model: frame((labels.model(model), cell.expected[model], cell.actual) for cell in cells)
        for model, cells in case.diagnostics.calibration.items()
    }
    if not bands:
        return None
    ends = pl.concat(bands.values())["x"].sort().gather([0, -1])
    diagonal = frame(("equal", end, Estimate(end)) for end in ends)
    x = Axis("Expected", format="%" if case.family.is_probability else None)
    y = spanning(pl.concat([diagonal, *bands.values()]), "Actual")._replace(format=x.format)
    panels = [
        lines(pl.concat([diagonal, rows]), labels.model(model), x, y, 170) for model, rows in bands.items()
    ]
    caption = captions.join(
        f"The held-out rows are sorted by each model's prediction of {labels.target(case)}, and cut into up "
        "to ten groups, which are the points.",
        "Models that sort the rows almost alike share their groups.",
        "A model whose predictions come true follows the dashed diagonal, and one that tells rows apart "
        "reaches far along it. Shading spans ±2 standard errors.",
    )
    return Figure(
        "calibration", "Calibration: do the predictions come true?", caption, panels, columns=3, legend=False
    )


def _lift(case: TableCase) -> Figure | None:
    curves = {
        labels.model(model): lift(cells)
        for model in reversed(_compared(case))
        if (cells := case.diagnostics.calibration.get(model))
    }
    if not (curves and all(curves.values())):
        return None
    rows = frame(
        (series, x, Estimate(y))
        for series, curve in ({"equal": [(0.0, 0.0), (1.0, 1.0)]} | curves).items()
        for x, y in curve
    )
    x = Axis(
        f"Share of {'exposure' if case.source.has_exposure else 'rows'}, lowest prediction first",
        format="%",
        domain=(0, 1),
    )
    y = Axis(
        "Share of all events" if case.event else f"Share of all {case.source.data.response}",
        format="%",
        domain=(0, 1),
    )
    caption = (
        "The rows are taken in the order of each model's prediction, and their actual values are added up. "
        "A random order would follow the dashed diagonal, and a model that ranks rows better sags further "
        "below it."
    ) + " The Gini is twice the area between the two." * (not case.family.is_probability)
    return Figure("lift", "Lift: do the models rank the rows well?", caption, [lines(rows, "", x, y, 240)])


def _features(case: TableCase) -> Figure:
    features, models = labels.features(case), _compared(case)
    tables = {name: _by_cell(features[name], models) for name in case.importance if name in features}
    y = shared(list(tables.values()), case)
    panels = [
        over_exposure(rows, name, None, y, name not in case.categories) for name, rows in tables.items()
    ]
    caption = captions.join(
        "The held-out rows are grouped by each feature's levels, or by bands of its values.",
        "Each model shows how often it names the most frequent class. That need not match the actual share, "
        "since a model names only the likeliest class of each row."
        if case.family.has_classes
        else "A model fits a group well if its point lies within the black bar.",
        ACTUAL,
        captions.shading(case),
        _merged(cell for cells in features.values() for cell in cells),
    )
    return Figure("features", "Actual against expected, by feature", caption, panels)


def _tariffs(case: TableCase) -> Figure | None:
    panels = []
    for model, cells in case.diagnostics.double_lift.items():
        rows, name = _by_cell(cells, [CHOSEN_BAG, model]), labels.model(model)
        y = shared([rows], case)
        panels += [
            over_exposure(
                rows, "Which is right where they differ", f"The bag's rate divided by {name}", y, True
            )
        ]
        moves = frame(("share", cell.label, Estimate(cell.share)) for cell in case.diagnostics.moves[model])
        y = Axis(f"Share of {'exposure' if case.source.has_exposure else 'rows'}", zero=True, format="%")
        panels += [stacks(moves, "How far rates would move", f"Change from {name} to the bag", y, 170)]
    caption = captions.join(
        "The first panel is called a double-lift chart. It groups the rows by how far the bag and your rates "
        "disagree, and the one that stays closer to the actual values is the better guide there.",
        ACTUAL,
        captions.shading(case),
        _merged(cell for cells in case.diagnostics.moves.values() for cell in cells),
    )
    return Figure("tariff", "The bag against the rates that you gave", caption, panels) if panels else None


MAKERS: list[Callable[[TableCase], Figure | None]] = [
    _periods,
    _classes,
    _calibration,
    _lift,
    _features,
    _tariffs,
]
