"""Turn polars and pandas frames into numbers, with a code for each category."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from bagstudy.tree.threads import each

Categories = list[list[Any] | None]  # per column: its levels in the order of their codes, or None if numeric


def is_frame(table: Any) -> bool:
    return not isinstance(table, np.ndarray) and nw.dependencies.is_into_dataframe(table)


def find_categories(native: Any, threads: int = 1) -> Categories:
    """Text and categorical columns are categories."""
    frame = nw.from_native(native, eager_only=True)
    return each(
        lambda column: None if _is_numeric(column) else _levels(column),
        list(frame.iter_columns()),
        len(frame),
        threads,
    )


def encode(native: Any, categories: Categories, threads: int = 1) -> NDArray[np.float64]:
    """Missing values become NaN, and a level that the fit did not see gets the code after the last."""
    frame = nw.from_native(native, eager_only=True)
    x = np.empty(frame.shape, order="F")
    columns = list(zip(x.T, frame.iter_columns(), categories, strict=True))
    each(lambda parts: _fill(*parts), columns, len(frame), threads)
    return x


def _fill(out: NDArray, column: nw.Series, levels: list[Any] | None) -> None:
    missing = column.is_null().to_numpy()
    if missing.all():
        out[:] = np.nan
    elif _is_numeric(column) != (levels is None):
        held = "numbers" if levels is None else "categories"
        raise ValueError(f"column {column.name!r} held {held} in the fit, but is now {column.dtype}")
    elif levels is None:
        out[:] = column.cast(nw.Float64).to_numpy()
    else:
        out[:] = np.nan
        out[~missing] = _codes(column.drop_nulls(), levels)


def _is_numeric(column: nw.Series) -> bool:
    if column.dtype.is_numeric() or column.dtype == nw.Boolean:
        return True
    if column.dtype in (nw.String, nw.Categorical, nw.Enum, nw.Object) or column.is_null().all():
        return False
    raise ValueError(f"column {column.name!r} is {column.dtype}: convert it to numbers or to text")


def _levels(column: nw.Series) -> list[Any]:
    return sorted(column.drop_nulls().unique().to_list(), key=str)


def _codes(column: nw.Series, levels: list[Any]) -> NDArray:
    known = {level: code for code, level in enumerate(levels)}
    codes = {level: known.get(level, len(levels)) for level in column.unique().to_list()}
    return column.replace_strict(codes, return_dtype=nw.Int64).to_numpy()
