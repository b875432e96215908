"""Sort a node's cells by one feature, when that feature is drawn.

A forest looks at few of its features in a node. Sorting just those, from the ranks that the cells have in the
whole table, costs less than keeping every sorted index partitioned.
"""

import numpy as np
from numpy.typing import NDArray

from bagstudy.compiled import inline, step
from bagstudy.tree.intrinsics import count_ones, integer
from bagstudy.tree.workspace import FEW_RANKS, Ranks, Workspace, cells_of

WORD_BITS = np.int64(6)  # a word has 2⁶ bits


@step
def sort(work: Workspace, node: np.void, slot: int) -> None:
    """Fill the node's part of a sorted index."""
    cells, target, ranks = cells_of(work, node, -1), cells_of(work, node, slot), work.ranks
    keys, rank, unsorted = ranks.keys[: len(cells)], ranks.of_cell[slot], work.spare
    for i in range(FEW_RANKS):
        ranks.keys[i] = 2**31 - 1
    for i in range(len(cells)):
        unsorted[i], keys[i] = cells[i], rank[cells[i]]
    if len(cells) <= FEW_RANKS:  # vector instructions count the lower ranks
        for i in range(len(cells)):
            own, place = keys[i], np.int32(0)
            for j in range(FEW_RANKS):
                place = np.int32(place + (ranks.keys[j] < own))
            target[np.uint64(place)] = unsorted[i]
        return
    words = len(ranks.bits)
    if words > 4 * len(cells):  # most words would stay empty, so those that would not are numbered first
        words = _close_gaps(ranks, keys, WORD_BITS, (words >> WORD_BITS) + 1)
    _close_gaps(ranks, keys, integer(0), words)
    for i in range(len(cells)):
        target[np.uint64(keys[i])] = unsorted[i]


@inline
def _close_gaps(ranks: Ranks, keys: NDArray, kept: int, words: int) -> int:
    """Number the distinct values of key >> kept from 0, and put those numbers in their place in the keys.

    Each value sets a bit, in so many words. Its number is then that of the bits below its own, which takes
    no branch. Returns how many distinct values there are.
    """
    bits, below, count = ranks.bits, ranks.below, 0
    for key in keys:
        bits[np.uint64(key >> kept >> WORD_BITS)] |= 1 << (key >> kept & 63)
    for word in range(words):
        below[word] = count
        count += count_ones(bits[word])
    for i in range(len(keys)):
        value = keys[i] >> kept
        at = np.uint64(value >> WORD_BITS)
        number = below[at] + count_ones(bits[at] & ((1 << (value & 63)) - 1))
        keys[i] = number << kept | keys[i] & ((1 << kept) - 1)
    for word in range(words):
        bits[word] = 0
    return count
