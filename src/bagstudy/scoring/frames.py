"""A polars or pandas frame as the cells that a file would give."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import polars as pl

from bagstudy.encoding import NUMBERS
from bagstudy.sources.reading import files, headers
from bagstudy.sources.reading.marks import LINE, STORED


def frame_cells(frame: Any, wanted: Mapping[str, str]) -> pl.DataFrame:
    is_polars = isinstance(frame, pl.DataFrame)
    if not (is_polars or (hasattr(frame, "iloc") and frame.ndim == 2)):
        raise TypeError(f"predict takes a polars or pandas DataFrame, not {type(frame).__name__}")
    columns = [pl.int_range(1, len(frame) + 1, eager=True).alias(LINE)]
    for name, at in headers.places([str(name) for name in frame.columns], wanted).items():
        column = frame.to_series(at) if is_polars else _from_pandas(frame.iloc[:, at])
        files.check_kind(name, column.dtype, wanted[name])
        columns.append(column.alias(name))
    return files.trimmed(files.as_in_text(pl.DataFrame(columns)))


def _from_pandas(column: Any) -> pl.Series:
    """polars' own conversion needs pyarrow, and refuses a column that mixes numbers and text."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    codes, values = column.factorize()  # a missing value has the code -1
    return pl.Series([*map(_cell, values), None], dtype=pl.String).gather(codes)


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=None)).removesuffix(" 00:00:00")
    if isinstance(value, timedelta):
        value = value / timedelta(days=1)
    return STORED + str(value).removesuffix(".0") if isinstance(value, NUMBERS) else str(value)
