"""Batches of rows as a CSV, Parquet or xlsx file, written in bounded memory. Text stays text in each."""

import math
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

import polars as pl
import polars.selectors as cs

from bagstudy.errors import StudyError
from bagstudy.result_tables import defused

SHEET_ROWS = 1_048_575  # below the header
_CELL_CHARACTERS = 32_767
_SHEET_DIGITS = 15


def _csv(batches: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    def safe(name: str) -> pl.Expr:
        text = pl.col(name).cast(pl.String)
        is_number = text.str.contains(r"^-[\d.,]+([eE][-+]?\d+)?$")
        return pl.when(is_number).then(text).otherwise(defused(text))

    for at, batch in enumerate(batches):
        if not at:
            names = pl.DataFrame({"name": batch.columns}).select(safe("name"))
            file.write(names.transpose().write_csv(include_header=False).encode())
        texts = cs.expand_selector(batch, ~cs.numeric() - cs.boolean())
        shown = batch.with_columns((cs.duration().dt.total_seconds() / 86_400).cast(pl.String))
        file.write(shown.with_columns(map(safe, texts)).write_csv(include_header=False).encode())


def _scratch(file: BinaryIO) -> TemporaryDirectory[str]:
    """Beside the output, since the system's temporary folder may be held in memory."""
    return TemporaryDirectory(prefix=".bagstudy-", dir=Path(file.name).parent)


def _parquet(batches: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    with _scratch(file) as folder:
        parts: list[Path] = []
        for batch in batches:
            parts.append(Path(folder, f"{len(parts)}.parquet"))
            batch.write_parquet(parts[-1], compression="lz4")
        pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(file)


def _xlsx(batches: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    import xlsxwriter

    with _scratch(file) as folder:
        options = {"constant_memory": True, "tmpdir": folder, "remove_timezone": True, "use_zip64": True}
        book = xlsxwriter.Workbook(file, options | {"default_date_format": "yyyy-mm-dd"})
        sheet, at = book.add_worksheet("predictions"), 0
        sheet.freeze_panes(1, 0)
        for batch in batches:
            for row in [batch.columns] * (not at) + batch.rows():
                _check_sheet_rows(at)
                for column, value in enumerate(row):
                    _write_cell(sheet, at, column, value)
                at += 1
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    """Text is never taken for a formula or a link. A number with more digits than a sheet keeps is text."""
    is_short = isinstance(value, int | Decimal) and abs(value) < 10**_SHEET_DIGITS
    if is_short or isinstance(value, date) or (isinstance(value, float) and math.isfinite(value)):
        sheet.write(row, column, value)
    elif value is not None:
        if len(text := str(value)) > _CELL_CHARACTERS:
            raise StudyError(
                f"--output: row {row:,} has a cell of over {_CELL_CHARACTERS:,} characters, which a workbook "
                "cannot hold. Write .csv or .parquet."
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter would take it for its own XML
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text)


def _check_sheet_rows(rows: int) -> None:
    if rows > SHEET_ROWS:
        raise StudyError(
            f"--output: a workbook holds {SHEET_ROWS:,} rows, and the table has more. Write .csv or .parquet."
        )


class Writer(NamedTuple):
    write: Callable[[Iterable[pl.DataFrame], BinaryIO], None]
    check_rows: Callable[[int], None] = lambda rows: None


WRITERS = {".csv": Writer(_csv), ".parquet": Writer(_parquet), ".xlsx": Writer(_xlsx, _check_sheet_rows)}
