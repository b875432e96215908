"""From a file to the named columns, with each row's number."""

import gzip
import re
import tempfile
import unicodedata
import zlib
from pathlib import Path

import duckdb
import fastexcel
import polars as pl
import polars.selectors as cs

from bagstudy.errors import StudyError, suggest

ROW = "\0row"  # no file has a column of this name
TITLE_ROWS = 50  # the most rows that may stand above the header


def read_columns(path: Path, wanted: dict[str, str], encoding: str, sheet: str | None) -> pl.DataFrame:
    """`wanted` maps each column to the key that names it. Rows count from 1, below the header."""
    try:
        match path.suffix.lower():
            case ".parquet" | ".pq":
                table = pl.read_parquet(path, glob=False)
                header = table.columns
            case ".xlsx" | ".xlsm":
                table, header = _read_xlsx(path, wanted, sheet)
            case _:
                cells = _read_csv(path, encoding)
                at, header = _find_header(cells, wanted)
                table = cells.slice(at + 1)
    except UnicodeError:
        raise StudyError(
            f"data.encoding: {path.name} is not {encoding} text. Name its encoding: cp1252 for most "
            "files from Windows, utf-16 for Excel's Unicode text."
        ) from None
    except (
        duckdb.Error,
        fastexcel.FastExcelError,
        pl.exceptions.PolarsError,
        OSError,
        EOFError,
        zlib.error,
    ) as error:
        cause = " ".join(str(error).split("\nPossible")[0].split("\nThe search space")[0].split())[:400]
        raise StudyError(f"data.path: {path.name} cannot be read as a table. {cause}") from None
    places = {name: _place(name, key, [_plain(cell) for cell in header]) for name, key in wanted.items()}
    filled = pl.any_horizontal(cs.string().str.contains(r"\S"), (~cs.string()).is_not_null())
    columns = (pl.nth(place).alias(name) for name, place in places.items())
    return _as_text(
        table.select(pl.int_range(1, pl.len() + 1).alias(ROW), *columns).filter(
            table.select(filled).to_series()
        )
    )


def _as_text(table: pl.DataFrame) -> pl.DataFrame:
    """Dates and categories become trimmed text, as a CSV file holds them, and a duration becomes days."""
    table = table.with_columns(
        cs.duration().dt.total_seconds() / 86_400,
        (cs.date() | cs.datetime() | cs.time()).cast(pl.String).str.replace(r" 00:00:00(\.0+)?$", ""),
    )
    text = (cs.string(include_categorical=True) | cs.enum()).cast(pl.String).str.replace_all(r"\p{Cc}+", " ")
    return table.with_columns(text.str.strip_chars().str.normalize("NFC").replace("", None))


def _read_csv(path: Path, encoding: str) -> pl.DataFrame:
    """Every cell as text. DuckDB finds the separator; it reads UTF-8, so it is handed a copy in that."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "table.csv")
        with opener(path, "rt", encoding=encoding) as source, copy.open("w", encoding="utf-8") as target:
            target.writelines(line for line in source if not line.isspace())
        settings = {"threads": pl.thread_pool_size(), "autoinstall_known_extensions": False}
        with duckdb.connect(config=settings) as database:  # type: ignore[arg-type]
            return pl.DataFrame(
                database.read_csv(str(copy), header=False, all_varchar=True, quotechar='"', comment="")
            )


def _read_xlsx(path: Path, wanted: dict[str, str], sheet: str | None) -> tuple[pl.DataFrame, list[str]]:
    book = fastexcel.read_excel(path)
    if sheet is not None and sheet not in book.sheet_names:
        raise StudyError(
            f"data.sheet: {path.name} has no sheet {sheet!r}. {suggest(sheet, book.sheet_names)}"
        )
    for name in [sheet] if sheet else book.sheet_names:
        top = pl.DataFrame(
            book.load_sheet(name, header_row=None, skip_rows=0, n_rows=TITLE_ROWS + 1, dtypes="string")
        )
        at, header = _find_header(top, wanted)
        if _matches(header, wanted):
            return pl.DataFrame(book.load_sheet(name, header_row=at, schema_sample_rows=None)), header
    searched = f"sheet {sheet!r}" if sheet else "any sheet"
    raise StudyError(f"data.sheet: none of the columns {', '.join(wanted)} is in {searched} of {path.name}.")


def _find_header(cells: pl.DataFrame, wanted: dict[str, str]) -> tuple[int, list[str]]:
    """The first row that holds the most of the wanted names, and failing that the first full one."""
    rows = [[cell or "" for cell in row] for row in cells.head(TITLE_ROWS + 1).rows()] or [[]]
    at = max(range(len(rows)), key=lambda i: (len(_matches(rows[i], wanted)), sum(map(bool, rows[i]))))
    return at, rows[at]


def _matches(row: list[str], wanted: dict[str, str]) -> set[str]:
    return {_plain(name).casefold() for name in wanted} & {_plain(cell).casefold() for cell in row}


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _place(name: str, key: str, header: list[str]) -> int:
    if re.fullmatch(r"\*|\^.*\$", name):  # polars would take it for a pattern
        raise StudyError(f"{key}: a column cannot be named {name!r}; rename it.")
    exact = [at for at, cell in enumerate(header) if cell == _plain(name)]
    places = exact or [at for at, cell in enumerate(header) if cell.casefold() == _plain(name).casefold()]
    if len(places) == 1:
        return places[0]
    if places:
        raise StudyError(f"{key}: the table has {len(places)} columns named {name!r}; rename all but one.")
    if not header:
        raise StudyError("data.path: the file is empty.")
    if len(header) == 1:
        raise StudyError(
            f"data.path: the file reads as the one column {header[0][:80]!r}. Each row must have the same "
            "number of cells, with quotes around any cell that holds the separator."
        )
    raise StudyError(f"{key}: the table has no column {name!r}. {suggest(name, filter(None, header))}")
