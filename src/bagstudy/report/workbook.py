"""A table's findings as a spreadsheet. Text is written as text, so none of it can run as a formula."""

import io
import math
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import xlsxwriter

from bagstudy.measures.answer import Answer, answer
from bagstudy.measures.case import TableCase
from bagstudy.measures.models import CHOSEN_BAG
from bagstudy.report import advice, chosen_settings, labels

_OPTIONS = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
TEXT, COUNT, SHARE, AMOUNT, RATIO = "@", "#,##0", "0.00%", "#,##0.00", "0.000"
Sheet = tuple[
    dict[str, str], Iterable[Iterable[Any]]
]  # each column's heading and number format, and the rows


def workbook(title: str, case: TableCase) -> bytes:
    found = answer(case)
    sheets = {
        "Answer": ({title: TEXT, "": TEXT}, _answer(case, found)),
        "Models": _models(case, found),
        "Importance": _importance(case),
        "Actual against expected": _cells(case, found),
    }
    with xlsxwriter.Workbook(buffer := io.BytesIO(), _OPTIONS) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # so that equal results give equal bytes
        for name, sheet in sheets.items():
            _write(book, name, sheet)
    return buffer.getvalue()


def _write(book: Any, name: str, sheet: Sheet) -> None:
    (columns, rows), page = sheet, book.add_worksheet(name)
    look = {"valign": "top", "text_wrap": True}
    formats = [book.add_format(look | {"num_format": form}) for form in columns.values()]
    for at, (heading, form) in enumerate(columns.items()):
        side = "left" if form == TEXT else "right"
        page.write_string(
            0,
            at,
            heading,
            book.add_format(look | {"bold": True, "bottom": 1, "bg_color": "#E8EAED", "align": side}),
        )
        page.set_column(at, at, 100 if not heading else 26 if form == TEXT else 15)
    for line, row in enumerate(rows, start=1):
        for at, value in enumerate(row):
            if isinstance(value, str):
                page.write_string(line, at, value, formats[at])
            elif value is not None and math.isfinite(value):
                page.write_number(line, at, value, formats[at])
    page.freeze_panes(1, 0)
    page.set_landscape()
    page.fit_to_pages(1, 0)


def _answer(case: TableCase, found: Answer) -> Iterator[tuple[str, str]]:
    yield "The answer", advice.headline(found)
    yield from advice.parts(case, found).items()
    if case.drifts:
        yield "Drift", advice.drift(case)
    yield "Best bag", " ".join(chosen_settings.choice(case, case.choices.bag))
    yield "Best single model", " ".join(chosen_settings.choice(case, case.choices.single))
    yield (
        "Rows",
        f"The study uses {case.train_size:,} rows. All numbers are measured on the {case.held_out:,} that "
        "were held out.",
    )


def _models(case: TableCase, found: Answer) -> Sheet:
    checks = {"Actual over expected": "actual_over_expected", "Gini": "gini", "AUC": "auc"}
    checks = {heading: name for heading, name in checks.items() if (CHOSEN_BAG, name) in case.measures}
    columns = {
        "Model": TEXT,
        f"Mean {case.family.loss_name}": _rate(found.best.error.value),
        "Gain over a constant": SHARE,
    }
    columns |= dict.fromkeys(["Lead over the bag", "95% interval, from", "95% interval, to"], SHARE)
    rows = [
        [labels.model(each.model), each.error.value, each.gain.value]
        + ([None] * 3 if each.name in ("bag", "constant") else [each.lead.value, *each.lead.interval()])
        + [case.get(each.model, name).value for name in checks.values()]
        for each in found.standings
    ]
    return columns | dict.fromkeys(checks, RATIO), rows


def _importance(case: TableCase) -> Sheet:
    columns = {
        "Feature": TEXT,
        "Gain that the best bag loses if it is shuffled": SHARE,
        "Standard error": SHARE,
    }
    return columns, ((name, rise.value, rise.se) for name, rise in case.importance.items())


def _cells(case: TableCase, found: Answer) -> Sheet:
    """For classes, the response is being in the most frequent class."""
    models, rate = [each.model for each in found.standings if each.name != "constant"], _rate(case.mean)
    columns = {
        "Feature": TEXT,
        "Level or band": TEXT,
        "Rows": COUNT,
        "Exposure": AMOUNT,
        "Actual total": AMOUNT,
    }
    columns |= {
        "Expected total, best bag": AMOUNT,
        "Actual over expected, best bag": RATIO,
        "Actual rate": rate,
        "Its standard error": rate,
    }
    columns |= {f"Expected rate: {labels.model(model)}": rate for model in models}
    groupings = labels.features(case) | {f"{case.source.validation.time} (period)": case.diagnostics.periods}
    rows = [
        (
            name,
            cell.label,
            cell.rows,
            cell.exposure,
            *cell.totals(CHOSEN_BAG),
            cell.actual.value,
            cell.actual.se,
            *map(cell.expected.get, models),
        )
        for name, cells in groupings.items()
        for cell in cells
    ]
    return columns, rows


def _rate(size: float) -> str:
    """A number format with about five digits."""
    places = 4 - math.floor(math.log10(abs(size))) if size else 2
    return f"#,##0.{'0' * min(places, 15)}" if places > 0 else COUNT
