"""Find a table's distinct rows, and put a column's values in order."""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, kernel
from bagstudy.tree.matrix import Matrix, key, ordinal
from bagstudy.tree.splitmix import GOLDEN

HALF = np.uint64(32)
BATCH = 256  # rows are hashed ahead of their look-ups, so that these wait for memory together


def number(x: Matrix, rows: NDArray[np.uint32], columns: range, limit: int) -> tuple[NDArray, NDArray]:
    """Number the distinct entries of x[rows, columns] as they first appear.

    Returns each row's number and each number's first row, or no first rows if there are more than `limit`.
    """
    numbers, first = np.empty(len(rows), np.uint32), np.empty(limit, np.uint32)
    slots = np.zeros(2 ** (3 * limit // 2 + 1).bit_length(), np.uint32)
    return numbers, first[: _number(x, rows, columns.start, columns.stop, slots, numbers, first)]


@kernel
def _number(
    x: Matrix, rows: NDArray, start: int, stop: int, slots: NDArray, numbers: NDArray, first: NDArray
) -> int:
    """A hash table with linear probing.

    A slot holds a number plus one, and in the bits to spare more of the hash, which saves comparing rows.
    """
    found, mask = 0, np.uint64(len(slots) - 1)
    for batch in range(0, len(rows), BATCH):
        own_rows, own = rows[batch : batch + BATCH], numbers[batch : batch + BATCH]
        for i in range(len(own)):
            own[i] = _hash(x, own_rows[i], start, stop)
        for i in range(len(own)):
            slot, tag = own[i] & mask, own[i] & ~mask
            while slots[slot] and not (
                slots[slot] & ~mask == tag
                and _are_equal(x, first[np.int64(slots[slot] & mask) - 1], own_rows[i], start, stop)
            ):
                slot = (slot + np.uint64(1)) & mask
            if not slots[slot]:
                if found == len(first):
                    return 0
                first[found] = own_rows[i]
                found += 1
                slots[slot] = tag | np.uint64(found)
            own[i] = np.int64(slots[slot] & mask) - 1
    return found


@inline
def _hash(x: Matrix, row: int, start: int, stop: int) -> np.uint64:
    digest = np.uint64(0)
    for column in range(start, stop):
        digest = _scramble(digest) ^ _scramble(_bits(x, row, column))
    return _scramble(digest) >> HALF


@inline
def _scramble(bits: np.uint64) -> np.uint64:
    return (bits ^ (bits >> HALF)) * GOLDEN


@inline
def _bits(x: Matrix, row: int, column: int) -> np.uint64:
    return np.float64(key(x, row, column)).view(np.uint64)


@inline
def _are_equal(x: Matrix, a: int, b: int, start: int, stop: int) -> bool:
    equal = True
    for column in range(start, stop):
        equal &= key(x, a, column) == key(x, b, column)
    return equal


def sort(x: Matrix, rows: NDArray[np.uint32], column: int, order: NDArray[np.uint32]) -> None:
    """Fill `order` with the stable ascending order of x[rows, column].

    numpy sorts integers several times quicker than it sorts indices, and its quick index sort leaves
    ties in an order that depends on the processor. So each index is packed below the leading bits of
    its value, and only values that share those bits and still differ need a second sort.
    """
    packed, index_mask = np.empty(len(rows), np.uint64), np.uint64(2 ** len(rows).bit_length() - 1)
    _pack(x, rows, column, index_mask, packed)
    packed.sort()
    unsorted = packed[: _unpack(x, rows, column, index_mask, packed, order)]
    if len(unsorted):
        items = order[unsorted]
        order[unsorted] = items[np.argsort(x.array()[rows[items], column], kind="stable")]


@kernel
def _pack(x: Matrix, rows: NDArray, column: int, index_mask: np.uint64, packed: NDArray) -> None:
    """Map each float to an integer of the same order, and replace its lowest bits by its index."""
    for i in range(len(rows)):
        packed[i] = ordinal(key(x, rows[i], column)) & ~index_mask | np.uint64(i)


@kernel
def _unpack(
    x: Matrix, rows: NDArray, column: int, index_mask: np.uint64, packed: NDArray, order: NDArray
) -> int:
    """Fill `order` with the indices in `packed`.

    A run of values with the same leading bits may still be unsorted. The positions of such runs are written
    to the start of `packed`, and their number is returned.
    """
    unsorted, start = 0, 0
    while start < len(order):
        stop, is_sorted = start + 1, True
        order[start] = packed[start] & index_mask
        while stop < len(order) and packed[stop] ^ packed[start] <= index_mask:
            order[stop] = packed[stop] & index_mask
            is_sorted &= key(x, rows[order[stop - 1]], column) <= key(x, rows[order[stop]], column)
            stop += 1
        for position in range(start, start if is_sorted else stop):
            packed[unsorted] = position
            unsorted += 1
        start = stop
    return unsorted
