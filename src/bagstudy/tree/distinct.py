"""Find the distinct values of a column, and the distinct rows of a table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import kernel
from bagstudy.tree.streams import GOLDEN

FEW = 4096  # up to so many distinct values, hashing finds them faster than sorting does


class Ranked(NamedTuple):
    """A column is values[ranks]."""

    values: NDArray[np.float64]  # distinct and ascending
    ranks: NDArray[np.uint32]


def rank(column: NDArray[np.float64]) -> Ranked:
    """Rank a contiguous column without NaN or negative zero."""
    ranks, first = number(column.view(np.uint64), min(FEW, len(column) // 8))
    if len(first):
        order = np.argsort(column[first])
        return Ranked(column[first[order]], np.argsort(order).astype(np.uint32).take(ranks))
    values = np.empty(len(column))
    return Ranked(values[: _rank_in_order(column, np.argsort(column), values, ranks)], ranks)


def number(keys: NDArray[np.uint64], most: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Number the keys as they first appear, and say where that is: nowhere, if more than `most` differ."""
    numbers, first = np.empty(len(keys), np.uint32), np.empty(most, np.uint32)
    bits = (2 * most + 1).bit_length()
    return numbers, first[: _number(keys, 64 - bits, np.zeros(2**bits, np.uint32), numbers, first)]


def merge(columns: list[Ranked]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Number the distinct rows as they first appear, and say where that is."""
    rows = len(columns[0].ranks)
    if any(len(column.values) == rows for column in columns):
        return np.arange(rows, dtype=np.uint32), np.arange(rows, dtype=np.uint32)
    keys, span = np.zeros(rows, np.uint64), 1
    for values, ranks in columns:
        if span * len(values) >= 2**64:
            numbers, first = number(keys, rows)
            if len(first) == rows:
                return numbers, first
            keys, span = numbers.astype(np.uint64), len(first)
        keys *= np.uint64(len(values))
        keys += ranks
        span *= len(values)
    return number(keys, min(rows, span))


def stable_order(ranks: NDArray[np.uint32], distinct: int, order: NDArray[np.uint32]) -> None:
    """Sort into `order`. numpy's quick sorts leave ties in an order that depends on the processor."""
    _count_into_place(ranks, np.zeros(distinct + 1, np.uint32), order)


@kernel
def _number(keys: NDArray, shift: int, slots: NDArray, numbers: NDArray, first: NDArray) -> int:
    """A hash table with linear probing. A slot holds a key's number plus one."""
    found, mask = 0, np.uint64(len(slots) - 1)
    for row in range(len(keys)):
        key = keys[row]
        slot = ((key ^ (key >> np.uint64(32))) * GOLDEN) >> np.uint64(shift)
        while slots[slot] and keys[first[slots[slot] - np.uint64(1)]] != key:
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot]:
            if found == len(first):
                return 0
            first[found] = row
            found += 1
            slots[slot] = found
        numbers[row] = slots[slot] - 1
    return found


@kernel
def _rank_in_order(column: NDArray, order: NDArray, values: NDArray, ranks: NDArray) -> int:
    highest, previous = 0, column[order[0]]
    for row in order:
        highest += column[row] != previous
        values[highest] = previous = column[row]
        ranks[row] = highest
    return highest + 1


@kernel
def _count_into_place(ranks: NDArray, places: NDArray, order: NDArray) -> None:
    for own in ranks:
        places[own + 1] += 1
    below = 0
    for own in range(len(places)):
        below += places[own]
        places[own] = below
    for item in range(len(ranks)):
        order[places[ranks[item]]] = item
        places[ranks[item]] += 1
