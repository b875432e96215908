"""Which columns are numbers, however they are spelt. Where a spelling has two readings, the user decides."""

from typing import Any

import polars as pl

from bagstudy.errors import StudyError

MISSING = ("na", "n/a", "#n/a", "nan", "null", "<na>")
_SPACERS = " '’\u00a0\u202f"
_LOOKS_NUMERIC = rf"^[^\p{{L}}\d]*\d[\d.,{_SPACERS}]*([eE][-+]?\d+)?[^\p{{L}}\d]*(\s\p{{L}}{{1,3}})?$"


def without_missing(column: pl.Series, markers: list[Any]) -> pl.Series:
    if column.dtype == pl.String:
        words = [*MISSING, *(str(marker).lower() for marker in markers)]
        return column.set(column.str.to_lowercase().is_in(words).fill_null(False), None)
    if column.dtype.is_numeric() and not column.dtype.is_integer():
        column = column.cast(pl.Float64).fill_nan(None)
    return _without_numbers(column, markers) if column.dtype.is_numeric() else column


def _without_numbers(column: pl.Series, markers: list[Any]) -> pl.Series:
    numbers = pl.Series([str(marker) for marker in markers], dtype=pl.String).cast(pl.Float64, strict=False)
    return column.set(column.cast(pl.Float64).is_in(numbers.drop_nulls().to_list()).fill_null(False), None)


def _read(text: pl.Series, mark: str) -> pl.Series:
    """The numbers under one decimal mark, and null where the text is none."""
    thousands = f"[{',' if mark == '.' else '.'}{_SPACERS}]"
    whole = rf"(\d*|[1-9]\d{{0,2}}({thousands}\d{{3}})+)"
    signed = text.str.replace("^−", "-")
    valid = signed.str.contains(rf"^[-+]?{whole}([{mark}]\d*)?([eE][-+]?\d+)?$").fill_null(False)
    plain = signed.str.replace_all(thousands, "").str.replace(",", ".", literal=True)
    return plain.cast(pl.Float64, strict=False).set(~valid, None)


class Numbers:
    """Reads the text columns of one table, whose clear columns settle the decimal mark for the rest."""

    def __init__(self, table: pl.DataFrame, decimal: str | None, markers: list[Any]) -> None:
        self.table, self.decimal, self.markers = table, decimal, markers
        self.values = {
            c.name: c.drop_nulls().unique(maintain_order=True) for c in table if c.dtype == pl.String
        }
        self.readings = {name: self._whole_readings(values) for name, values in self.values.items()}
        self.evident = {next(iter(readings)) for readings in self.readings.values() if len(readings) == 1}

    def _whole_readings(self, values: pl.Series) -> dict[str, pl.Series]:
        readings = {mark: _read(values, mark) for mark in self.decimal or ".,"}
        return {mark: numbers for mark, numbers in readings.items() if not numbers.has_nulls()}

    def or_text(self, name: str) -> pl.Series:
        """The column as numbers if all of it is numbers, and otherwise as it is."""
        column = self.table[name]
        if not self.readings.get(name):
            return column
        numbers = column.replace_strict(
            self.values[name], self._reading(name), default=None, return_dtype=pl.Float64
        )
        return _without_numbers(numbers, self.markers)

    def or_category(self, name: str) -> pl.Series:
        """As `or_text`, but a column that is mostly numbers does not pass as text."""
        column = self.or_text(name)
        if column.dtype == pl.String:
            numeric = self.values[name].str.contains(_LOOKS_NUMERIC)
            rows = column.is_in(self.values[name].filter(numeric).to_list())
            if 2 * numeric.sum() >= len(numeric) or 2 * rows.sum() > column.count():
                raise self._refusal(name, f"; if they are categories, add {name!r} to data.categorical")
        return column

    def only(self, name: str) -> pl.Series:
        column = self.or_text(name)
        if column.dtype == pl.String:
            raise self._refusal(name, "")
        return column.cast(pl.Float64)

    def _reading(self, name: str) -> pl.Series:
        readings, values = self.readings[name], self.values[name]
        if len(readings) == 1 or readings["."].equals(readings[","]):
            return next(iter(readings.values()))
        if len(self.evident) == 1:
            return readings[next(iter(self.evident))]
        if not self.evident and values.str.contains(r"^[^.]*\.[^.]*$").all():  # all rounded to three places
            return readings["."]
        at = (readings["."] != readings[","]).arg_true()[0]
        raise StudyError(
            f"data.decimal: {values[at]!r} in column {name!r} could be {readings['.'][at]:g} or "
            f'{readings[","][at]:g}. Name the decimal mark: decimal: "." or decimal: ",".'
        )

    def _refusal(self, name: str, otherwise: str) -> StudyError:
        values = self.values[name]
        likeliest = min((_read(values, mark) for mark in self.decimal or ".,"), key=pl.Series.null_count)
        value = values.filter(likeliest.is_null())[0]
        return StudyError(
            f"column {name!r} holds {value!r}, which does not read as a number. If it means missing, add it "
            "to "
            f"data.missing; if the decimal mark is another, set data.decimal; remove any unit{otherwise}."
        )
