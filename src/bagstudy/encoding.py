"""How a table's columns become numbers. It is learnt from one table, and can be replayed on another."""

import datetime
from collections.abc import Collection, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from bagstudy.threads import each

Bounds = tuple[float | None, float | None]
NUMBERS = (float, int, Real, Decimal, np.bool_)
DATES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)


class Column(NamedTuple):
    name: Any
    levels: list[Any] | None = None  # a category's levels, in the order of their codes; None for a number
    clip: Bounds = (None, None)

    @classmethod
    def learn(cls, column: nw.Series, clip: Bounds = (None, None)) -> "Column":
        """Text and categorical columns are categories. A column of Python objects is what its values are."""
        if _has_numeric_type(column):
            return cls(column.name, None, clip)
        values = _distinct(column)
        if _holds_objects(column) and _are_numbers(column.name, values):
            return cls(column.name, None, clip)
        return cls(column.name, sorted(values, key=str))

    def fill(self, out: NDArray[np.float64], column: nw.Series) -> None:
        """Missing values become NaN, and a level that was not learnt gets the code after the last."""
        if _holds_objects(column) or (self.levels is not None and _has_numeric_type(column)):
            numbers = self._numbers_of(_distinct(column))
            out[:] = [numbers.get(cell, np.nan) for cell in column.to_list()]
        elif column.null_count() == len(column):
            out[:] = np.nan
        elif _has_numeric_type(column):
            out[:] = (column if column.dtype == nw.Float64 else column.cast(nw.Float64)).to_numpy()
        elif self.levels is None:
            raise ValueError(f"column {self.name!r} held numbers in the fit, but is now {column.dtype}")
        else:
            values, own, each_row = _factorise(column)
            codes = np.full(own.max() + 2, np.nan)
            codes[own] = list(_codes(self.name, values, self.levels).values())
            codes.take(each_row, out=out, mode="wrap")
        if self.levels is None and self.clip != (None, None):
            np.clip(out, self.clip[0], self.clip[1], out=out)

    def _numbers_of(self, values: list[Any]) -> Mapping[Any, float]:
        """What each of these distinct values becomes: itself as a float, or its level's code."""
        if self.levels is not None:
            return _codes(self.name, values, self.levels)
        if other := [value for value in values if not _is_number(value)]:
            raise ValueError(f"column {self.name!r} held numbers in the fit, but now holds {other[0]!r}")
        return {value: float(value) for value in values}


class Encoding(NamedTuple):
    columns: list[Column]

    @classmethod
    def learn(cls, frame: Any, clip: Mapping[str, Bounds] | None = None, threads: int = 1) -> "Encoding":
        """From a polars or pandas frame of the features."""
        columns, bounds = list(nw.from_native(frame, eager_only=True).iter_columns()), clip or {}
        return cls(
            each(lambda c: Column.learn(c, bounds.get(c.name, (None, None))), columns, len(frame), threads)
        )

    @property
    def level_counts(self) -> NDArray[np.int64]:
        """Per column, its number of levels, or 0 if it is a number."""
        return np.array([len(column.levels or ()) for column in self.columns], dtype=np.int64)

    def encode(self, frame: Any, threads: int = 1) -> NDArray[np.float64]:
        """The matrix of a frame that has the same columns in the same order."""
        given = nw.from_native(frame, eager_only=True)
        x = np.empty(given.shape, order="F")
        columns = list(zip(self.columns, x.T, given.iter_columns(), strict=True))
        each(lambda parts: Column.fill(*parts), columns, len(given) // 4, threads)  # a row is quickly done
        return x


def _holds_objects(column: nw.Series) -> bool:
    """narwhals calls a pandas column of objects text if its first values are, so pandas is asked too."""
    return column.dtype == nw.Object or (
        column.implementation.is_pandas_like() and column.to_native().dtype == object
    )


def _has_numeric_type(column: nw.Series) -> bool:
    if column.dtype.is_numeric() or column.dtype == nw.Boolean:
        return True
    if column.dtype in (nw.String, nw.Categorical, nw.Enum, nw.Object) or column.is_null().all():
        return False
    raise ValueError(f"column {column.name!r} is {column.dtype}: convert it to numbers or to text")


def _distinct(column: nw.Series) -> list[Any]:
    """The distinct values that are not missing."""
    cells = (column if _holds_objects(column) else column.drop_nulls().unique()).to_list()
    try:
        return [value for value in dict.fromkeys(cells) if not _is_missing(value)]
    except TypeError as error:
        raise TypeError(
            f"every value of the argument must be a string or a number, but column {column.name!r} has an "
            f"{error}"
        ) from None


def _factorise(column: nw.Series) -> tuple[list[Any], NDArray, NDArray]:
    """The distinct values of a text or categorical column, a number for each, and each row's number or -1."""
    if not column.implementation.is_polars():
        each_row, values = column.to_pandas().factorize()
        return values.tolist(), np.arange(len(values)), each_row
    coded = (column.cast(nw.Categorical) if column.dtype == nw.String else column).to_native()
    numbers = coded.to_physical()
    each_row = (numbers.cast(int).fill_null(-1) if numbers.has_nulls() else numbers).to_numpy().astype(int)
    a_row = np.full(each_row.max() + 2, -1)  # of each number
    a_row[each_row] = np.arange(len(each_row))
    own = np.flatnonzero(a_row[:-1] >= 0)
    return coded.gather(a_row[own]).to_list(), own, each_row


def _is_missing(value: Any) -> bool:
    """None, or a value that does not equal itself: NaN, NaT and pandas' NA."""
    equal = value == value
    return value is None or (equal is not True and equal is not np.True_)


def _is_number(value: Any) -> bool:
    return isinstance(value, NUMBERS) and not isinstance(value, np.timedelta64)


def _are_numbers(name: Any, values: Collection[Any]) -> bool:
    """Whether a column of objects is numeric. Dates, and numbers mixed with anything else, are refused."""
    others = [value for value in values if not _is_number(value)]
    if dates := [value for value in others if isinstance(value, DATES)]:
        raise ValueError(f"column {name!r} holds {dates[0]!r}: convert it to numbers or to text")
    if 0 < len(others) < len(values):
        number = next(filter(_is_number, values))
        raise ValueError(
            f"column {name!r} holds both {number!r} and {others[0]!r}: convert it to numbers or to text"
        )
    return len(others) < len(values)


def _codes(name: Any, values: list[Any], levels: list[Any]) -> dict[Any, int]:
    """Each value's code. A value of another type than the levels is refused, and not taken as unseen."""
    known = {level: code for code, level in enumerate(levels)}
    codes = {value: known.get(value, len(levels)) for value in values}
    unseen = [value for value in values if value not in known]
    if not unseen or not levels:
        return codes
    kinds, spellings = set(map(_kind, levels)), {str(level): level for level in levels}
    fractions = {_rounded(level): code for level, code in known.items() if _is_fraction(level)}
    for value in unseen:
        if _is_fraction(value) and _rounded(value) in fractions:
            codes[value] = fractions[_rounded(value)]
        elif _kind(value) not in kinds or str(value) in spellings:
            level = spellings.get(str(value), levels[0])
            raise ValueError(
                f"column {name!r} held categories such as {level!r} in the fit, but now holds {value!r}: "
                "convert it to the type that it had"
            )
    return codes


def _kind(value: Any) -> type:
    """Values of different kinds are never equal. All numbers and booleans are of one kind."""
    return float if _is_number(value) else str if isinstance(value, str) else type(value)


def _is_fraction(value: Any) -> bool:
    return _is_number(value) and float(value) % 1 > 0


def _rounded(fraction: Any) -> np.float32:
    """The level 0.1 is the same whether it is held as a float32, a float64 or a Decimal."""
    return np.float32(float(fraction))
