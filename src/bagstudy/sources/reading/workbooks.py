"""The lines of a sheet in an xlsx workbook."""

import re
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import fastexcel
import polars as pl

from bagstudy.errors import DialectError, StudyError, suggest
from bagstudy.sources.reading import headers
from bagstudy.sources.reading.lines import Layout
from bagstudy.sources.reading.marks import JOINT, LINE, STORED
from bagstudy.sources.reading.numerals import spelt

_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_ERROR = re.compile(rb' r="([A-Z]+)(\d+)"[^<>]* t="e"[^<>/]*>(?:(?!</c>).)*?v>(#[^<]*)<', re.DOTALL)


def layout(path: Path, sheet: str | None, wanted: Collection[str]) -> Layout:
    """Of the named sheet, or of the first whose header holds the most wanted names."""
    book = fastexcel.read_excel(path)
    if sheet is not None and sheet not in book.sheet_names:
        raise DialectError(
            f"data.sheet: {path.name} has no sheet {sheet!r}. {suggest(sheet, book.sheet_names)}"
        )
    parts = worksheets(path)
    best = (0, "", 0, pl.DataFrame())
    for name in [sheet] if sheet else parts:
        text = _load(book, name, "string")
        top = (
            text.fill_null("")
            .with_row_index("at")
            .filter(pl.any_horizontal(False, pl.exclude("at") != ""))
            .head(headers.HEAD)
        )
        found = [(headers.likeness(cells, wanted)[0], name, at, text) for at, *cells in top.rows()]
        best = max([best, *found], key=lambda candidate: candidate[0])
        if best[0] == len(headers.folded(wanted)):
            break
    matches, name, at, text = best
    if not matches:
        searched = f"sheet {sheet!r}" if sheet else "any sheet"
        raise StudyError(
            f"data.sheet: none of the columns {', '.join(wanted)} is in {searched} of {path.name}."
        )
    with zipfile.ZipFile(path) as archive:
        cells = _with_errors_and_merges(_cells(book, name, text), archive.read(parts[name]), at, wanted)
    *above, header = ([cell or "" for cell in row] for row in cells.head(at + 1).rows())
    joined = cells.select(text=pl.concat_str(pl.all().fill_null(""), separator=JOINT))
    below = joined.with_row_index(LINE, 1).slice(at + 1).iter_slices(len(cells))
    return Layout(above, [cell.removeprefix(STORED) for cell in header], below, lines=len(cells) - at - 1)


def worksheets(path: Path) -> dict[str, str]:
    """Each worksheet's file inside the workbook's archive."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise zipfile.BadZipFile("it is a workbook of another format")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    targets = {link.get("Id"): "xl/" + link.attrib["Target"].removeprefix("/xl/") for link in links}
    return {
        sheet.attrib["name"]: targets[link]
        for sheet in sheets
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and "chartsheets/" not in targets[link]
    }


def _load(
    book: fastexcel.ExcelReader, name: str, kind: Literal["string", "float", "boolean", "duration"]
) -> pl.DataFrame:
    """Every cell from row 1 on, or null if it is not of this kind. Column A is named 0, and so on."""
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind)
    return pl.DataFrame(sheet).rename({c.name: str(c.absolute_index) for c in sheet.selected_columns})


def _cells(book: fastexcel.ExcelReader, name: str, text: pl.DataFrame) -> pl.DataFrame:
    """The sheet's text, in which the cells that it stores as numbers are marked and have all their digits."""
    # Read as a float, the text "1.234" is a number too. Read as a boolean, only numbers and booleans are.
    floats, booleans = _load(book, name, "float"), _load(book, name, "boolean")
    spans = text.select(pl.all().str.contains(r"^(1899|1900)-\d\d-\d\d \d").fill_null(False))
    durations = _load(book, name, "duration") if any(column.any() for column in spans) else None
    columns = []
    for column in text:
        is_stored = booleans[column.name].is_not_null() & ~column.is_in(["true", "false"])
        numbers = floats[column.name].set(~is_stored, None)
        if durations is not None:  # times and durations become days
            numbers = (durations[column.name].dt.total_seconds() / 86_400).zip_with(
                spans[column.name], numbers
            )
        dated = column.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")
        columns.append((STORED + spelt(numbers)).fill_null(dated).alias(column.name))
    return pl.DataFrame(columns)


def _with_errors_and_merges(
    cells: pl.DataFrame, xml: bytes, header: int, wanted: Collection[str]
) -> pl.DataFrame:
    """fastexcel gives both as empty cells. An error becomes its text, and merged rows share their value."""
    errors, merges = _ERROR.findall(xml) if b' t="e"' in xml else [], _MERGED.findall(xml)
    if not errors and not merges:
        return cells
    columns = {int(column.name): column.to_list() for column in cells}
    for letters, row, error in errors:
        columns[_index(letters)][int(row) - 1] = error.decode()
    for letters, first, last_letters, last in merges:
        top, bottom, left = int(first) - 1, min(int(last), len(cells)), _index(letters)
        if top <= header or top >= bottom or left not in columns:
            continue
        value = columns[left][top]
        columns[left][top:bottom] = [value] * (bottom - top)
        # A label holds for each row that it covers. A number might be their sum, or belong to either column.
        first_in_doubt = left if (value or "").startswith(STORED) and bottom > top + 1 else left + 1
        in_doubt = [
            columns[at][header] or "" for at in columns if first_in_doubt <= at <= _index(last_letters)
        ]
        is_row = any(column[top] for at, column in columns.items() if at != left)
        if is_row and headers.folded(in_doubt) & headers.folded(wanted):
            raise StudyError(
                f"data.path: the cells {(letters + first + b':' + last_letters + last).decode()} are merged. "
                "Unmerge them, and give each its own value."
            )
    return pl.DataFrame([pl.Series(str(at), column, pl.String) for at, column in columns.items()])


def _index(letters: bytes) -> int:
    """Of a column: 0 for A, 26 for AA."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
