"""Which sums over rows a report may show, so that no subtraction leaves fewer than ten rows.

Each shown cell is a vector over the rows, with 1 where a row is in it. Adding and subtracting cells gives
the vectors of their span. Let hᵢ be row i's leverage, the squared length of its projection on that span. If a
vector of the span is zero outside a set S, then Σ hᵢ over S is at least 1. So while every hᵢ is at most 1/10,
S has at least ten rows. Cells are admitted one by one for as long as that holds.

A cell that singles out a dozen rows would use up all their room, and no later cell could hold them. So such a
cell may take only half of the room that is left.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from bagstudy.sources.samples import FEWEST_ROWS

_ROUNDING = 1e-8
_ORDINARY = 20  # a cell is ordinary if it adds no more leverage than one of this many equal cells


class Disclosure:
    def __init__(self, partitions: Sequence[np.ndarray]) -> None:
        """A partition gives each row the code of its finest cell, from 0."""
        self._starts = np.cumsum([0, *(int(codes.max()) + 1 for codes in partitions)])
        columns = np.column_stack(partitions).astype(np.int32) + self._starts[:-1].astype(np.int32)
        pointers = np.arange(len(columns) + 1) * len(partitions)
        self._cells = sparse.csr_array((np.ones(columns.size), columns.ravel(), pointers))
        self._products = (self._cells.T @ self._cells).toarray()
        self._basis = np.empty((0, self._starts[-1]))  # orthonormal, in terms of the finest cells
        self._leverage = np.zeros(len(columns))

    def admit(self, partition: int, codes: Iterable[int]) -> bool:
        """Whether the union of these finest cells may be shown too. If so, it counts as shown."""
        cell = np.zeros(self._starts[-1])
        wanted = self._starts[partition] + np.array(list(codes), dtype=np.int64)
        cell[wanted[wanted < self._starts[partition + 1]]] = 1
        for _ in range(2):  # Gram-Schmidt, once more for the rounding
            cell -= (self._basis @ (self._products @ cell)) @ self._basis
        rows = self._cells @ cell
        if (length := np.sqrt(rows @ rows)) < 1e-4:  # it follows from those already shown
            return True
        rise, room = (rows / length) ** 2, 1 / FEWEST_ROWS - self._leverage
        if (rise > np.clip(_ORDINARY / len(rows), room / 2, room) + _ROUNDING).any():
            return False
        self._basis, self._leverage = np.vstack([self._basis, cell / length]), self._leverage + rise
        return True
