"""Figures of actual against expected, in cells of a table's held-out rows."""

from collections.abc import Callable

import polars as pl

from bagstudy.measures.answer import answer
from bagstudy.measures.case import TableCase
from bagstudy.measures.diagnostics import Cell, lift
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, Model
from bagstudy.report import labels
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis, spanning
from bagstudy.report.charts.figure import Figure, Panel
from bagstudy.report.charts.panels import Point, dots, frame, lines, over_exposure, stacks

ACTUAL = "Bars span ±2 standard errors of the actual value."


def _compared(case: TableCase) -> tuple[dict[Model, str], str]:
    """The models that are drawn together, each with its series, and a sentence that names them."""
    best = [each.model for each in answer(case).standings if each.model.kind in ("glm", "rival")][:1]
    models = {model: labels.series(model) for model in (*best, CHOSEN_SINGLE, CHOSEN_BAG)}
    return models, f"The rival shown is the best one, {labels.in_sentence(best[0])}." if best else ""


def _by_cell(
    cells: list[Cell], models: dict[Model, str], title: str, x: str | None, y: Axis, ordered: bool = True
) -> Panel:
    rows = [
        (series, cell.label, value.value, value.se or None, cell.rows, cell.exposure)
        for cell in cells
        for series, value in [
            ("actual", cell.actual),
            *((s, Estimate(cell.expected[m])) for m, s in models.items()),
        ]
    ]
    schema = {"series": str, "x": str, "estimate": float, "se": float, "rows": int, "exposure": float}
    return over_exposure(pl.DataFrame(rows, schema, orient="row"), title, x, y, ordered)


def _measured(case: TableCase) -> str:
    return "share of the most frequent class" if case.family.has_classes else captions.unit(case)


def _periods(case: TableCase) -> Figure | None:
    if not (cells := case.diagnostics.periods):
        return None
    (models, rival), time = _compared(case), case.source.validation.time
    panels = [_by_cell(cells, models, "Actual and expected", time, Axis(_measured(case)))]
    if case.family.has_positive_mean:
        ratios: list[Point] = [("equal", None, Estimate(1))]
        ratios += [("bagged", cell.label, cell.actual / cell.expected[CHOSEN_BAG]) for cell in cells]
        panels += [
            lines(
                frame(ratios),
                "Actual over expected, for the best bag",
                Axis(time),
                Axis("Ratio", format=".0%"),
            )
        ]
    caption = captions.join(
        "Each period is predicted from all the periods before it.", rival, captions.shading(case), ACTUAL
    )
    return Figure("periods", "Actual against expected, by period", caption, panels)


def _calibration(case: TableCase) -> Figure | None:
    if cells := case.diagnostics.classes:
        models, rival = _compared(case)
        shares: list[Point] = [("actual", cell.label, cell.actual) for cell in cells]
        shares += [(s, cell.label, Estimate(cell.expected[m])) for cell in cells for m, s in models.items()]
        caption = (
            f"The share of held-out rows in each class, and the share that each model puts there. {rival}"
        )
        return Figure(
            "calibration",
            "Actual against predicted classes",
            caption,
            [dots(frame(shares), "", Axis("Share of rows", zero=True, format=".0%"))],
        )
    bands = {
        model: frame((labels.series(model), cell.expected[model], cell.actual) for cell in cells)
        for model, cells in case.diagnostics.calibration.items()
    }
    ends = pl.concat(bands.values())["x"].sort().gather([0, -1])
    diagonal = frame(("equal", end, Estimate(end)) for end in ends)
    y = spanning(pl.concat([diagonal, *bands.values()]), "Actual")
    panels = [
        lines(pl.concat([diagonal, rows]), labels.model(model), Axis("Expected"), y, 170)
        for model, rows in bands.items()
    ]
    caption = captions.join(
        f"Held-out rows are sorted by each model's prediction of {captions.unit(case)}, and cut into up to "
        "ten bands.",
        "Models that sort the rows almost alike share their bands.",
        "A well calibrated model follows the diagonal, and one that tells rows apart reaches far along it.",
        captions.BANDS,
    )
    return Figure(
        "calibration",
        f"{'Reliability' if case.family.is_probability else 'Calibration'}: do predictions come true?",
        caption,
        panels,
        columns=3,
        legend=False,
    )


def _lift(case: TableCase) -> Figure | None:
    models, rival = _compared(case)
    curves = {
        series: lift(cells)
        for model, series in models.items()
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
        format=".0%",
    )
    caption = captions.join(
        "A model that ranks rows better sags further below the diagonal. The Gini is twice the area between.",
        rival,
    )
    return Figure(
        "lift",
        "Lift: does the model rank rows well?",
        caption,
        [lines(rows, "", x, Axis(f"Share of {case.source.data.response}", format=".0%"), 260)],
    )


def _features(case: TableCase) -> Figure:
    (models, rival), what = _compared(case), _measured(case)
    panels = [
        _by_cell(cells, models, name, None, Axis(what), name not in case.categories)
        for name, cells in case.diagnostics.features.items()
    ]
    caption = captions.join(
        f"Actual and expected {what} in the held-out rows.", rival, captions.shading(case), ACTUAL
    )
    return Figure("features", "Actual against expected, by feature", caption, panels)


def _tariffs(case: TableCase) -> Figure | None:
    panels = []
    for model, cells in case.diagnostics.double_lift.items():
        x = f"The bag's rate over that of {labels.model(model)}"
        panels += [
            _by_cell(
                cells, {model: "rival", CHOSEN_BAG: "bagged"}, "Double lift", x, Axis(captions.unit(case))
            )
        ]
        moves = frame(("share", cell.label, Estimate(cell.share)) for cell in case.diagnostics.moves[model])
        panels += [
            stacks(
                moves,
                "How far rates would move",
                f"Change from {labels.model(model)} to the bag",
                Axis("Share of exposure", zero=True, format=".0%"),
            )
        ]
    caption = captions.join(
        "In a double-lift chart, rows are sorted by how far the two models disagree. The one that stays "
        "closer",
        "to the actual values is right where they differ.",
        ACTUAL,
    )
    return Figure("tariff", "The bag against the rates in the table", caption, panels) if panels else None


MAKERS: list[Callable[[TableCase], Figure | None]] = [_periods, _calibration, _lift, _features, _tariffs]
