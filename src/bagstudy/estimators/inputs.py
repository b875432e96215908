"""Check and convert the arrays and frames that the estimators are given."""

from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array


def is_frame(X: Any) -> bool:
    return not isinstance(X, np.ndarray) and nw.dependencies.is_into_dataframe(X)


def column_names(X: Any) -> list[Any] | None:
    """A frame's column names, of whatever type. scikit-learn keeps only names that are text."""
    return list(nw.from_native(X).columns) if is_frame(X) else None


def is_float_array(array: Any, dimensions: int) -> bool:
    """Is there nothing for scikit-learn to convert? Finding that out takes it longer than a small fit."""
    return (
        type(array) is np.ndarray
        and array.dtype == np.float64
        and array.ndim == dimensions
        and array.size > 0
    )


def as_frame(X: Any, has_categories: bool = False) -> Any | None:
    """X as a frame if it must be read column by column, or None if it is for scikit-learn to convert.

    `SimpleImputer` and `permutation_importance` turn a frame with categories into an array of objects. Such
    an array becomes a frame again if the fit had categories, or if it does not convert to numbers.
    """
    if is_frame(X):
        return X
    cells = np.array(X, object) if isinstance(X, list | tuple) else X
    if not (isinstance(cells, np.ndarray) and cells.dtype.kind in "OUT" and cells.ndim == 2 and cells.size):
        return None
    if not has_categories and _converts_to_numbers(cells):
        return None
    import polars as pl  # slow to import, and no other input needs it

    return pl.DataFrame([pl.Series(f"x{j}", column.tolist(), pl.Object) for j, column in enumerate(cells.T)])


def _converts_to_numbers(cells: NDArray) -> bool:
    try:
        cells.astype(np.float64)
    except (TypeError, ValueError):
        return False
    return True


def weights(sample_weight: ArrayLike, rows: int) -> NDArray[np.float64]:
    """One finite weight of at least 0 per row. A single number is every row's weight."""
    given = np.full(rows, sample_weight) if isinstance(sample_weight, Real) else sample_weight
    weight = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weight.shape != (rows,):
        raise ValueError(f"X has {rows} rows, but sample_weight has shape {weight.shape}")
    if weight.min() < 0:
        raise ValueError(f"sample_weight is negative in {np.sum(weight < 0)} rows")
    if not weight.any():
        raise ValueError("sample_weight is zero in every row")
    return weight
