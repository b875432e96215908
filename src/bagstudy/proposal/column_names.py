"""A table's column names, when no study names them yet."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

import fastexcel
import polars as pl

from bagstudy.errors import DialectError, StudyError, suggest
from bagstudy.sources.reading import delimited, files, headers, workbooks
from bagstudy.sources.reading.lines import is_number

_WORD = re.compile(r"\W*[^\W\d]")  # the start of a name


def header(path: Path, encoding: str, sheet: str | None) -> tuple[list[str], str | None]:
    """The names, and in a workbook the sheet that has them: the one asked for, or else the largest."""
    with files.explaining(path, encoding):
        if path.suffix.lower() in files.PARQUET:
            return pl.scan_parquet(path, glob=False, hive_partitioning=False).collect_schema().names(), None
        if path.suffix.lower() in files.WORKBOOKS:
            sheet, rows = _top_of_sheet(path, sheet)
            found = _names(rows)
        else:
            files.refuse_other_format(path)
            with delimited.opened(path, encoding) as stream:
                delimited.count_lines(stream, headers.HEAD)
                top = list(islice(stream, headers.HEAD))
            found = max((_names(_lines(top, mark)) for mark in ",;\t|"), key=_words)
            found = found or _names(_lines(top, " "))  # any sentence parts at its spaces, so they come last
    if not found:
        raise StudyError(
            f"{path.name} has no line that names its columns, with rows of as many cells below it. A table "
            "needs such a header, and at least two columns."
        )
    return found, sheet


def _lines(text: list[str], separator: str) -> list[list[str]]:
    lines: list[list[str]] = []
    with suppress(csv.Error):  # a cell of enormous length, as under the wrong separator
        lines.extend(delimited.split_cells(text, separator))
    return lines


def _top_of_sheet(path: Path, wanted: str | None) -> tuple[str, list[list[str]]]:
    book = fastexcel.read_excel(path)
    if wanted is not None and wanted not in book.sheet_names:
        raise DialectError(
            f"data.sheet: {path.name} has no sheet {wanted!r}. {suggest(wanted, book.sheet_names)}"
        )
    sheets = (
        book.load_sheet(name, header_row=None, n_rows=headers.HEAD, dtypes="string")
        for name in ([wanted] if wanted else workbooks.worksheets(path))
    )
    largest = max(sheets, key=lambda sheet: sheet.total_height * sheet.width)
    return largest.name, [[cell or "" for cell in row] for row in pl.DataFrame(largest).rows()]


def _names(lines: list[list[str]]) -> list[str]:
    """The line with the most words, of those that are as wide as a row and stand above the first row."""
    widths = Counter(len(cells) for cells in lines if any(cells))
    if (width := max(widths, key=widths.__getitem__, default=0)) < 2:
        return []
    best: list[str] = []
    for cells in lines:
        filled = sum(bool(cell.strip()) for cell in cells)
        is_full = len(cells) >= width - 1 and filled >= max(2, width / 2)
        if is_full and _words(cells) > _words(best) and (not best or not any(map(is_number, cells))):
            best = cells if 2 * _words(cells) >= filled else best
        elif is_full and any(map(is_number, cells)):
            break
    return best


def _words(cells: list[str]) -> int:
    return sum(bool(_WORD.match(cell)) for cell in cells)
