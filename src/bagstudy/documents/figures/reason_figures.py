"""Why a claim fails or stays open: in each case, the difference that decides, with its interval."""

import math

import polars as pl

from bagstudy.documents.claims.ledger import Claim, Judged
from bagstudy.report import wording
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import spanning
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.panels import dots
from bagstudy.report.charts.style import GREY, Series

LOOKS = (
    Series("Reproduced", "#007A5A"),
    Series("Contradicted", "#B84500", shape="square"),
    Series("Inconclusive", "#4b5563", shape="diamond", hollow=True),
    Series("No difference", GREY, (7, 3)),
    Series("No difference, and the margin around it", GREY, (7, 3)),
)
_COLUMNS = {"series": str, "x": str, "estimate": float, "lower": float, "upper": float}


def reason(claim: Claim) -> Figure:
    """Of the cases that are measured in the same way as one that is not reproduced."""
    measured = [case for case in claim.cases if case.is_measured]
    first = next(case for case in measured if case.verdict != "reproduced").check
    groups: dict[str, list[Judged]] = {}
    for case in measured:
        if (case.check.kind, case.check.scale) == (first.kind, first.scale):
            whose = (
                "Our extension" if case.check.extension else "The document's cases" * bool(claim.extensions)
            )
            groups.setdefault(wording.capitalised(case.check.reading) or whose, []).append(case)
    tables = {title: _rows(cases) for title, cases in groups.items()}
    title = f"Difference, as a share of {first.scale}" if first.scale else first.unit
    axis = spanning(pl.concat(tables.values()), title)._replace(format=".0%" if first.scale else None)
    caption = captions.join(
        "The claim holds where the whole bar lies inside the grey margin."
        if first.kind == "equality"
        else "The claim holds where the whole bar lies to the right of 0.",
        "Each dot is the paired difference that decides its case, which the list below names. Its bar is the",
        "interval that decides, widened so that all those of the claim hold together 95% of the time.",
    )
    panels = [dots(rows, title, axis, "Case") for title, rows in tables.items()]
    return Figure(claim.figure, f"What decides {claim.id}", caption, panels, columns=1, series=LOOKS)


def _rows(cases: list[Judged]) -> pl.DataFrame:
    margin = cases[0].in_units(cases[0].decisive)[3]
    zero = (
        (LOOKS[3].label, None, 0, None, None)
        if math.isnan(margin)
        else (LOOKS[4].label, None, 0, -margin, margin)
    )
    rows = [(case.verdict.capitalize(), case.check.case, *case.in_units(case.decisive)[:3]) for case in cases]
    return pl.DataFrame([zero, *rows], _COLUMNS, orient="row")
