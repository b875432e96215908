"""A view of the caller's feature matrix. A copy would take more memory than the trees need."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bagstudy.compiled import inline


class Matrix(NamedTuple):
    """x[i, j] is flat[i · row_step + j · column_step], so one compiled version reads either layout."""

    flat: NDArray[np.float64]
    row_step: int
    column_step: int
    rows: int
    columns: int

    def array(self) -> NDArray[np.float64]:
        return self.flat.reshape((self.rows, self.columns), order="F" if self.row_step == 1 else "C")


def matrix(x: ArrayLike) -> Matrix:
    """A view of x if it is contiguous float64, and otherwise a copy."""
    x = np.asarray(x, np.float64)
    if x.ndim != 2 or not x.shape[1]:
        raise ValueError(f"x must be a table with at least one column, not of shape {x.shape}")
    rows, columns = x.shape
    if x.flags.f_contiguous:
        return Matrix(read_only(x.ravel("F")), 1, rows, rows, columns)
    return Matrix(read_only(x.ravel()), columns, 1, rows, columns)


def read_only(array: Any) -> NDArray:
    """A contiguous, read-only view. numba would compile once more for each other kind of array."""
    array = np.ascontiguousarray(array)
    if array.flags.writeable:
        array = array.view()
        array.setflags(write=False)
    return array


@inline
def entry(x: Matrix, row: int, column: int) -> float:
    return x.flat[np.uint64(row * x.row_step + column * x.column_step)]


@inline
def key(x: Matrix, row: int, column: int) -> float:
    """An entry as training compares it: -0 is 0, and a missing value is +∞, which sorts last."""
    value = entry(x, row, column)
    return np.inf if np.isnan(value) else value + 0.0


@inline
def ordinal(value: float) -> np.uint64:
    """An integer that is in the same order as the floats. It puts -0 below 0."""
    bits = np.float64(value).view(np.int64)
    return np.uint64(bits ^ (bits >> 63 | -(2**63)))
