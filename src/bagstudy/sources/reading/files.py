"""From a file and the names of some columns to their cells. Nothing here knows what the columns are for."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

import fastexcel
import polars as pl
import polars.selectors as cs

from bagstudy.errors import DialectError, StudyError
from bagstudy.sources.reading import delimited, headers, lines, workbooks
from bagstudy.sources.reading.marks import KEPT, LABELLED, LINE, ROW, STORED
from bagstudy.sources.reading.numerals import spelt
from bagstudy.study import limits

PARQUET, WORKBOOKS = (".parquet", ".pq"), (".xlsx", ".xlsm")
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive, or a workbook without the ending .xlsx",
    b"\xd0\xcf\x11\xe0": "an xls workbook, or one with a password",
    b"\x1f\x8b": "compressed with gzip, but its name does not end in .gz",
    b"PAR1": "a Parquet file, but its name does not end in .parquet",
    b"BZh9": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"7z\xbc\xaf": "a 7z archive",
    b"\x28\xb5\x2f\xfd": "a zstd archive",
    b"%PDF": "a PDF document",
}
_FORMATS = "Save the table as CSV (also .csv.gz), Parquet or xlsx."


@dataclass
class Cells:
    """The wanted columns of an open file.

    A batch has `ROW`, `LINE`, `LABELLED` and a column for each wanted name. A column is trimmed text, with
    null for an empty cell, unless a Parquet file stores it as numbers. `numerals` reads both kinds.
    """

    header: list[str]
    places: dict[str, int]  # of each wanted name in the header
    batches: Iterator[pl.DataFrame]
    rows: int  # about how many: a text file's lines are counted
    separator: str | None = None
    counts: Counter[str] = field(default_factory=Counter)  # of the other lines, once all batches are read


class Unlabelled(NamedTuple):
    """What differs for rows to predict. They need no response, so any of their cells may be empty."""

    optional: Mapping[str, str]  # columns to read if the table has them all, as in `wanted`
    kept: Sequence[str]  # wanted columns that a batch also has as the file holds them, after `KEPT`


@contextmanager
def open_cells(
    path: Path,
    wanted: Mapping[str, str],
    encoding: str = "utf-8",
    sheet: str | None = None,
    most_rows: int = limits.ROWS,
    unlabelled: Unlabelled | None = None,
) -> Iterator[Cells]:
    """`wanted` maps each name to the key that asks for it. Only a workbook is held in memory whole."""
    with explaining(path, encoding), ExitStack() as stack:
        if path.suffix.lower() in PARQUET:
            yield _parquet(path, wanted, most_rows, unlabelled)
            return
        if path.suffix.lower() in WORKBOOKS:
            layout = workbooks.layout(path, sheet, wanted)
        else:
            refuse_other_format(path)
            stream = stack.enter_context(delimited.opened(path, encoding))
            _check_size(below := delimited.count_lines(stream, most_rows + 1) - 1, most_rows)
            layout = delimited.layout(stream, wanted)._replace(lines=below)
        places, counts = _places(layout.header, wanted, unlabelled), Counter[str]()
        rows = lines.rows(layout, places, counts, sparse=bool(unlabelled))
        batches = (trimmed(batch).hstack(_kept(batch, unlabelled)) for batch in rows)
        yield Cells(layout.header, places, batches, layout.lines, layout.separator, counts)


@contextmanager
def explaining(path: Path, encoding: str) -> Iterator[None]:
    """Turn the errors of the libraries that read a file into messages."""
    try:
        yield
    except UnicodeError:
        raise DialectError(
            f"data.encoding: {path.name} is not {encoding} text. If it is text, name its encoding: cp1252 "
            f"for most files from Windows, utf-16 for Excel's Unicode text. If it is not: {_FORMATS}"
        ) from None
    except (
        fastexcel.FastExcelError,
        pl.exceptions.PolarsError,
        zipfile.BadZipFile,
        zlib.error,
        ParseError,
        OSError,
        EOFError,
    ) as error:
        cause = " ".join(str(error).split())[:300]
        raise StudyError(f"data.path: {path.name} cannot be read as a table ({cause}). {_FORMATS}") from None


def _places(header: list[str], wanted: Mapping[str, str], unlabelled: Unlabelled | None) -> dict[str, int]:
    has_optional = unlabelled and headers.folded(unlabelled.optional) <= headers.folded(header)
    return headers.places(header, {**wanted, **(unlabelled.optional if unlabelled and has_optional else {})})


def _kept(batch: pl.DataFrame, unlabelled: Unlabelled | None) -> list[pl.Series]:
    return [batch[name].alias(KEPT + name) for name in unlabelled.kept] if unlabelled else []


def refuse_other_format(path: Path) -> None:
    with delimited.binary(path) as stream:
        start = stream.read(1024)
    for signature, kind in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise StudyError(f"data.path: {path.name} is {kind}. {_FORMATS}")
    if b"\0\0\0\0" in start:  # not even UTF-32 text has these
        raise StudyError(f"data.path: {path.name} is a binary file of another format. {_FORMATS}")


def _check_size(rows: int, most: int) -> None:
    if rows > most:
        raise StudyError(
            f"data.path: the table has more than {most:,} rows, which is past the limit of {limits.ROWS:,} "
            f"rows and {limits.VALUES:,} values. Use a sample of it."
        )


def _parquet(path: Path, wanted: Mapping[str, str], most_rows: int, unlabelled: Unlabelled | None) -> Cells:
    scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    header, kinds = scan.collect_schema().names(), scan.collect_schema().dtypes()
    places = _places(header, wanted, unlabelled)
    for name, at in places.items():
        check_kind(name, kinds[at], wanted.get(name, "data.path"))
    _check_size(rows := scan.select(pl.len()).collect().item(), most_rows)
    empty = pl.lit(False) if unlabelled else pl.all_horizontal(pl.all().is_null())
    columns = (pl.nth(at).alias(name) for name, at in places.items())
    counts = Counter(empty_lines=scan.select(empty.sum()).collect().item())
    numbered = scan.select(*columns, empty.alias("\0")).with_row_index(ROW, 1).remove(pl.col("\0")).drop("\0")
    batches = numbered.with_columns(pl.col(ROW).alias(LINE), pl.lit(False).alias(LABELLED)).collect_batches()
    cells = (trimmed(as_in_text(batch)).hstack(_kept(batch, unlabelled)) for batch in batches)
    return Cells(header, places, cells, rows, counts=counts)


def is_plain(kind: pl.DataType) -> bool:
    return not (kind.is_nested() or kind in (pl.Binary, pl.Object))


def check_kind(name: str, kind: pl.DataType, key: str) -> None:
    if not is_plain(kind):
        raise StudyError(f"{key}: column {name!r} holds {kind}, not numbers or text.")


def as_in_text(batch: pl.DataFrame) -> pl.DataFrame:
    """Each value as a CSV file would show it. So the float32 0.1 is 0.1, and a duration is in days."""
    local = cs.datetime().dt.replace_time_zone(None).cast(pl.String)
    short = batch.select(cs.float() - cs.by_dtype(pl.Float64))
    return batch.with_columns(
        *(spelt(column).cast(pl.Float64) for column in short),
        (STORED + cs.decimal().cast(pl.String)).name.keep(),
        cs.duration().dt.total_seconds() / 86_400,
        local.str.replace(r"\.0+$", "").str.replace(" 00:00:00$", ""),
        (~cs.numeric() - cs.duration() - cs.datetime() - cs.by_name(LABELLED, require_all=False)).cast(
            pl.String
        ),
    )


def trimmed(batch: pl.DataFrame) -> pl.DataFrame:
    # Most columns need nothing, which one search through all their text shows.
    joined = batch.select(cs.string().str.join("|"))
    untidy = [c.name for c in joined if c.str.contains(r"[^ -~]|(^|\|)[ |]| \||[ |]$|^$").item()]
    text = cs.by_name(untidy).str.replace_all(r"\p{Cc}+", " ").str.normalize("NFC")
    return batch.with_columns(text.str.strip_chars().replace("", None))
