"""The columns of a GLM: linear terms, splines and indicators."""

from typing import Any

import numpy as np
from scipy import sparse

from bagstudy.learners.rivals.unitless import rounded

_FENCE = 8  # in spreads from the median
_RISE = 0.5  # so a step between knots is shrunk harder than the effect of a level
_MOST_DENSE_COLUMNS, _MOST_DENSE_CELLS = 300, 55_000_000
_MOST_HESSIAN_COLUMNS = 800


class NumberTerm:
    """A linear term, a linear spline in up to `pieces` pieces, and an indicator if values are missing.

    The number is measured from its median, in spreads: the distance within which lie 95% of the values that
    differ from the median. A value beyond the fence counts as the nearest training value inside it.
    The spline's columns are cumulative sums of B-splines, each rising from one knot to the next, so a
    ridge on them penalises the differences of neighbouring B-spline coefficients.
    """

    def __init__(self, column: np.ndarray, pieces: int) -> None:
        known = column[np.isfinite(column)]
        self.has_missing = bool(np.isnan(column).any())
        self.median = np.quantile(known, 0.5, method="lower") if len(known) else 0.0
        distances = np.abs(known[known != self.median] - self.median)
        self.spread = np.quantile(distances, 0.95, method="lower") if len(distances) else np.inf
        z = self._standardise(known)
        inside = z[np.abs(z) <= _FENCE] if len(z) else np.zeros(1)
        self.ends = inside.min(), inside.max()
        self.knots = np.unique(np.quantile(inside, np.linspace(0, 1, pieces + 1), method="lower"))
        self.width = len(self.knots) + self.has_missing

    def _standardise(self, column: np.ndarray) -> np.ndarray:
        return rounded(np.nan_to_num(column - self.median) / self.spread)

    def columns(self, column: np.ndarray) -> np.ndarray:
        z = self._standardise(column)
        z = np.where(np.abs(z) <= _FENCE, z, np.clip(z, *self.ends))
        ramps = np.clip((z - self.knots[:-1, None]) / np.diff(self.knots)[:, None], 0, 1)
        return np.vstack([z, *_RISE * ramps, *[np.isnan(column)] * self.has_missing]).T


class CategoryTerm:
    """An indicator for each level in the training rows, of which "missing" can be one. Others get none."""

    def __init__(self, column: np.ndarray) -> None:
        self.seen = np.unique(np.nan_to_num(column, nan=-1))
        self.width = len(self.seen)

    def columns(self, column: np.ndarray) -> Any:
        codes = np.nan_to_num(column, nan=-1)
        at = np.searchsorted(self.seen, codes).clip(max=self.width - 1)
        is_seen = (self.seen[at] == codes).astype(float)
        return sparse.csr_array((is_seen, at, np.arange(len(at) + 1)), shape=(len(at), self.width))


class ModelMatrix:
    """Learns each feature's term from the training rows. With 0 `pieces`, a number has no spline."""

    def __init__(self, x: np.ndarray, levels: np.ndarray, pieces: int) -> None:
        self.terms = [
            CategoryTerm(column) if count else NumberTerm(column, pieces)
            for column, count in zip(x.T, levels, strict=True)
        ]
        self.width = sum(term.width for term in self.terms)
        self.is_wide = self.width > _MOST_HESSIAN_COLUMNS
        self.is_sparse = self.width > min(_MOST_DENSE_COLUMNS, _MOST_DENSE_CELLS / len(x))

    def __call__(self, x: np.ndarray) -> Any:
        """The matrix for these rows: sparse if it would be large."""
        blocks = (term.columns(column) for term, column in zip(self.terms, x.T, strict=True))
        if self.is_sparse:
            return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
        matrix, start = np.empty((len(x), self.width), order="F"), 0
        for block in blocks:
            matrix[:, start : start + block.shape[1]] = (
                block if isinstance(block, np.ndarray) else block.toarray("F")
            )
            start += block.shape[1]
        return matrix
