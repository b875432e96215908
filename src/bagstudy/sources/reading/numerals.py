"""Which columns are numbers, however they are spelt. Where a spelling has two readings, the user decides."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from bagstudy.errors import StudyError
from bagstudy.sources.reading.marks import LINE, STORED

MISSING = ("na", "n/a", "#n/a", "nan", "null", "<na>")
_SPACERS = " '’\u00a0\u202f"
_LOOKS_NUMERIC = rf"^[^\p{{L}}\d]*\d[\d.,{_SPACERS}]*([eE][-+]?\d+)?[^\p{{L}}\d]*(\s\p{{L}}{{1,3}})?$"


class Notation(NamedTuple):
    """How a file writes its values."""

    decimal: str | None
    missing: list[Any]
    separator: str | None = None
    usual: str | None = None  # the decimal mark to take where the values leave it in doubt


def spelt(column: pl.Series) -> pl.Series:
    """A column as the text that the file shows."""
    text = column.cast(pl.String)
    if column.dtype.is_float():
        return text.str.strip_suffix(".0")
    return text.str.strip_prefix(STORED) if text.str.starts_with(STORED).any() else text


def read(text: pl.Series, mark: str) -> pl.Series:
    """The numbers under one decimal mark, and null where the text is none."""
    thousands = f"[{',' if mark == '.' else '.'}{_SPACERS}]"
    whole = rf"(\d*|[1-9]\d{{0,2}}({thousands}\d{{3}})+)"
    signed = text.str.replace("^−", "-")
    valid = signed.str.contains(rf"^[-+]?{whole}([{mark}]\d*)?([eE][-+]?\d+)?$").fill_null(False)
    plain = signed.str.replace_all(thousands, "").str.replace(",", ".", literal=True).set(~valid, None)
    return plain.fill_null(text.str.extract(f"^{STORED}(.*)")).cast(pl.Float64, strict=False)


class Values:
    """Reads the columns of one table as text or numbers, with null for what is missing.

    The columns named in `measured` are meant as numbers, and the clear ones settle the decimal mark.
    A `computed` column is what its formula gave: its text stays text, and no marker makes a value missing.
    """

    def __init__(
        self, table: pl.DataFrame, notation: Notation, measured: Iterable[str], computed: Iterable[str] = ()
    ) -> None:
        self.table, self.notation, self.measured = table, notation, list(measured)
        self.computed = set(computed)
        markers = [str(marker).lower() for marker in notation.missing]
        self.words = [*MISSING, *markers]
        self.markers = pl.Series(markers, dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls()
        self._readings: dict[str, tuple[pl.Series, dict[str, pl.Series]]] = {}

    def filter(self, keep: pl.Series) -> "Values":
        if keep.all():
            return self
        return Values(self.table.filter(keep), self.notation, self.measured, self.computed)

    def with_computed(self, column: pl.Series) -> "Values":
        more = copy(self)  # it shares what has been read so far
        more.table, more.computed = self.table.with_columns(column), self.computed | {column.name}
        return more

    @property
    def mark(self) -> str | None:
        """The decimal mark that the values show, or else the usual one."""
        return min(self._evident) if len(self._evident) == 1 else self.notation.usual

    def text(self, name: str) -> pl.Series:
        """The column as the file shows it. The marker -1 also stands for -1.0 and -1,0."""
        text = spelt(self.table[name])
        if name in self.computed:
            return text
        values = text.drop_nulls().unique()
        plain = values.str.replace(",", ".").set(values.str.contains(r"^0\d"), None)
        marked = plain.cast(pl.Float64, strict=False).is_in(self.markers.implode()).fill_null(False)
        missing = values.filter(marked | values.str.to_lowercase().is_in(self.words))
        return text.replace(missing, None) if len(missing) else text

    def or_text(self, name: str) -> pl.Series:
        """The column as numbers if all of it is numbers, and otherwise as text."""
        column = self.table[name]
        if name in self.computed:
            return column if column.dtype == pl.String else column.cast(pl.Float64)
        if column.dtype != pl.String:
            return self._without_markers(column.cast(pl.Float64))
        return self._mapped(name, self._reading(name)) if self._whole(name) else self.text(name)

    def or_category(self, name: str) -> pl.Series:
        """As `or_text`, but a column that is mostly numbers does not pass as text."""
        column = self.or_text(name)
        if column.dtype == pl.String and name not in self.computed:
            values = column.drop_nulls().unique()
            numeric = values.filter(values.str.contains(_LOOKS_NUMERIC))
            if 2 * len(numeric) >= len(values) or 2 * column.is_in(numeric.implode()).sum() > column.count():
                raise self._refusal(name, f"; if they are categories, add {name!r} to data.categorical")
        return column

    def or_booleans(self, name: str) -> pl.Series:
        """As `or_text`, but a column of true and false is boolean."""
        column = self.or_text(name)
        if column.dtype == pl.String and column.unique().str.to_lowercase().is_in(["true", "false"]).all():
            return column.str.to_lowercase() == "true"
        return column

    def numbers(self, name: str) -> pl.Series:
        column = self.or_booleans(name)
        if column.dtype == pl.String:
            raise self._refusal(name, "")
        return column.cast(pl.Float64)

    def or_null(self, name: str) -> pl.Series:
        """The cells that are numbers under the likeliest mark, and null for the others."""
        if self.table[name].dtype != pl.String:
            return self.or_text(name)
        return self._mapped(name, self._likeliest(name))

    def _without_markers(self, numbers: pl.Series) -> pl.Series:
        return (numbers.replace(self.markers, None) if len(self.markers) else numbers).fill_nan(None)

    def _mapped(self, name: str, numbers: pl.Series) -> pl.Series:
        column, values = self.table[name], self._distinct(name)[0]
        if values.cast(pl.Float64, strict=False).equals(numbers):  # a cast is quicker than a look-up
            return self._without_markers(column.cast(pl.Float64, strict=False))
        return self._without_markers(
            column.replace_strict(values, numbers, default=None, return_dtype=pl.Float64)
        )

    def _distinct(self, name: str) -> tuple[pl.Series, dict[str, pl.Series]]:
        """A text column's different values, and their numbers under each possible mark."""
        if name not in self._readings:
            values = self.table[name].drop_nulls().unique(maintain_order=True)
            values = values.filter(~values.str.to_lowercase().is_in(self.words))
            self._readings[name] = (
                values,
                {mark: read(values, mark) for mark in self.notation.decimal or ".,"},
            )
        return self._readings[name]

    def _whole(self, name: str) -> dict[str, pl.Series]:
        """The readings under which every value is a number."""
        return {mark: numbers for mark, numbers in self._distinct(name)[1].items() if not numbers.has_nulls()}

    @cached_property
    def _evident(self) -> set[str]:
        marks = (list(self._whole(name)) for name in self.measured if self.table[name].dtype == pl.String)
        return {possible[0] for possible in marks if len(possible) == 1}

    def _likeliest(self, name: str) -> pl.Series:
        readings = self._distinct(name)[1]
        return readings[min(readings, key=lambda m: (readings[m].null_count(), m not in self._evident))]

    def _reading(self, name: str) -> pl.Series:
        values, readings = self._distinct(name)[0], self._whole(name)
        if len(readings) == 1 or readings["."].equals(readings[","]) or len(self._evident) == 1:
            return self._likeliest(name)
        if self.notation.usual and not self._evident:
            return readings[self.notation.usual]
        # Between commas, a column in which every value has three places was rounded to them.
        if self.notation.separator == "," and not self._evident and values.str.contains(r"\.").all():
            return readings["."]
        at = (readings["."] != readings[","]).arg_true()[0]
        raise StudyError(
            f"data.decimal: {values[at]!r} in column {name!r} could be {readings['.'][at]:g} or "
            f'{readings[","][at]:g}. Name the decimal mark: decimal: "." or decimal: ",".'
        )

    def _refusal(self, name: str, otherwise: str) -> StudyError:
        if name in self.computed:
            return StudyError(
                f"data.columns.{name}: the formula gives text, such as {self.table[name].drop_nulls()[0]!r}, "
                "where numbers are needed."
            )
        value = self._distinct(name)[0].filter(self._likeliest(name).is_null())[0]
        line = self.table.filter(pl.col(name) == value)[0, LINE]
        return StudyError(
            f"column {name!r} holds {value!r} in line {line}, which does not read as a number. If it means "
            "missing, add it to data.missing; if the decimal mark is another, set data.decimal; remove any "
            f"unit{otherwise}."
        )
