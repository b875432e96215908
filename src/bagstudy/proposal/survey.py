"""What each column of a table holds, read as a study would read it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import polars as pl

from bagstudy.errors import StudyError
from bagstudy.proposal import column_names
from bagstudy.sources.reading import files, headers, spelling
from bagstudy.sources.reading.numerals import Notation, Values
from bagstudy.study import limits

FEW_LEVELS = 30  # a column of codes with no more than these is taken for a category
_MARKER = re.compile(r"-1|-9+|-[1-9]00+|9{3,}")  # numbers that often stand for "missing"


class Hints(NamedTuple):
    """What the user has said about the file."""

    decimal: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None


@dataclass
class SurveyedColumn:
    name: str
    values: pl.Series  # numbers or text, with null for what is missing
    is_code: bool = False  # text that a study reads only as a declared category
    fault: str = ""  # why a study cannot read it at all

    @property
    def is_number(self) -> bool:
        return self.values.dtype.is_numeric()

    @cached_property
    def distinct(self) -> pl.Series:
        return self.values.drop_nulls().unique().sort()

    @cached_property
    def is_whole(self) -> bool:
        return self.is_number and bool((self.distinct == self.distinct.round()).all())

    @property
    def is_amount(self) -> bool:
        """A number that varies and is never negative."""
        return self.is_number and len(self.distinct) > 1 and self.distinct[0] >= 0

    def share(self, value: float) -> float:
        return int((self.values == value).sum()) / self.values.count()

    def is_named(self, pattern: str) -> bool:
        """Searches the words of its name, so that `ClaimNb`, `claim_nb` and `CLAIM NB` are all "claim nb"."""
        parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=^ID)(?=[a-zA-Z][a-z]{1,3}$)", " ", self.name)
        return bool(re.search(pattern, " ".join(re.findall(r"[^\W\d_]+", parted)).lower()))


@dataclass
class Survey:
    columns: list[SurveyedColumn]
    rows: int
    sheet: str | None
    missing: list[int]  # numbers that seem to mean missing, and that the columns no longer hold
    unusable: dict[str, str] = field(default_factory=dict)  # names that no study can use, with the reason


def survey(path: Path, dialect: Hints) -> Survey:
    header, sheet = column_names.header(path, dialect.encoding, dialect.sheet)
    header = list(filter(None, map(headers.plain, header)))
    unusable = {name: why for name in header if (why := _unusable(name, Counter(header)[name]))}
    if path.suffix.lower() in files.PARQUET:
        kinds = pl.read_parquet_schema(path).items()
        unusable |= {
            headers.plain(name): "it holds neither numbers nor text"
            for name, kind in kinds
            if not files.is_plain(kind)
        }
    wanted = {name: "data.path" for name in header if name not in unusable}
    most_rows = min(limits.ROWS, limits.VALUES // max(1, len(wanted)))
    with files.open_cells(path, wanted, dialect.encoding, sheet, most_rows) as cells:
        batches = list(cells.batches)
    if not batches or not len(table := pl.concat(batches)):
        raise StudyError(f"{path.name} has no rows below its header.")
    values = Values(table, Notation(dialect.decimal, [], cells.separator), wanted)
    columns = [_column(values, name) for name in wanted]
    if missing := _markers([column for column in columns if column.is_number]):
        values = Values(table, Notation(dialect.decimal, missing, cells.separator), wanted)
        columns = [_column(values, name) for name in wanted]
    return Survey(columns, len(table), sheet, missing, unusable)


def _unusable(name: str, count: int) -> str:
    if count > 1:
        return f"{count} columns have this name"
    return "a study cannot use this name" * bool(len(name) > 200 or re.fullmatch(r"\*|\^.*\$", name))


def _column(values: Values, name: str) -> SurveyedColumn:
    column = SurveyedColumn(name, values.or_text(name))  # it stops at a decimal mark that is in doubt
    if column.is_number:
        is_code = spelling.has_leading_zeros(values.table[name])
        return SurveyedColumn(name, values.text(name), is_code=True) if is_code else column
    try:
        values.or_category(name)
    except StudyError:
        numbers = values.or_null(name)
        words = column.values.filter(numbers.is_null()).drop_nulls()
        fault = f"it has cells that do not read as numbers, such as {words[0][:30]!r}"
        if len(words) <= max(1, numbers.count() / 50):  # it may still be the response, or the exposure
            return SurveyedColumn(name, numbers, fault=fault)
        return SurveyedColumn(name, column.values, True, fault * (len(column.distinct) > FEW_LEVELS))
    return column


def _markers(columns: list[SurveyedColumn]) -> list[int]:
    """Numbers such as -999 that, in every column that holds them, stand far from all its other values."""

    def stands_apart(column: SurveyedColumn, end: float) -> bool:
        values, steps = column.distinct, column.distinct.diff().drop_nulls()
        if len(values) < 10 or end not in (values[0], values[-1]):
            return False
        gap, others = (steps[0], steps[1:]) if end == values[0] else (steps[-1], steps[:-1])
        return gap > max(10 * others.median(), others.sum() / 10 if end < 0 else others.sum())  # type: ignore[operator]

    ends = {end for column in columns for end in (*column.distinct.head(1), *column.distinct.tail(1))}
    found = []
    for end in sorted(end for end in ends if _MARKER.fullmatch(f"{end:.15g}")):
        holders = [column for column in columns if end in column.distinct]
        if all(stands_apart(column, end) for column in holders) and any(
            (column.values == end).sum() >= 3 for column in holders
        ):
            found.append(int(end))
    return found
