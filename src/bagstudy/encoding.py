"""How a table's columns become numbers. It is learnt from one table, and can be replayed on another."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from bagstudy.threads import each

Bounds = tuple[float | None, float | None]


class Column(NamedTuple):
    name: Any
    levels: list[Any] | None = None  # a category's levels, in the order of their codes; None for a number
    clip: Bounds = (None, None)

    @classmethod
    def learn(cls, column: nw.Series, clip: Bounds = (None, None)) -> "Column":
        """Text and categorical columns are categories."""
        if _is_numeric(column):
            return cls(column.name, None, clip)
        return cls(column.name, sorted(column.drop_nulls().unique().to_list(), key=str))

    def fill(self, out: NDArray[np.float64], column: nw.Series) -> None:
        """Missing values become NaN, and a level that was not learnt gets the code after the last."""
        missing = column.is_null().to_numpy()
        if missing.all():
            out[:] = np.nan
        elif _is_numeric(column) != (self.levels is None):
            held = "numbers" if self.levels is None else "categories"
            raise ValueError(f"column {column.name!r} held {held} in the fit, but is now {column.dtype}")
        elif self.levels is None:
            out[:] = column.cast(nw.Float64).to_numpy()
            if self.clip != (None, None):
                out.clip(*self.clip, out=out)
        else:
            out[:] = np.nan
            out[~missing] = _codes(column.drop_nulls(), self.levels)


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
        each(lambda parts: Column.fill(*parts), columns, len(given), threads)
        return x


def _is_numeric(column: nw.Series) -> bool:
    if column.dtype.is_numeric() or column.dtype == nw.Boolean:
        return True
    if column.dtype in (nw.String, nw.Categorical, nw.Enum, nw.Object) or column.is_null().all():
        return False
    raise ValueError(f"column {column.name!r} is {column.dtype}: convert it to numbers or to text")


def _codes(column: nw.Series, levels: list[Any]) -> NDArray:
    known = {level: code for code, level in enumerate(levels)}
    codes = {level: known.get(level, len(levels)) for level in column.unique().to_list()}
    return column.replace_strict(codes, return_dtype=nw.Int64).to_numpy()
