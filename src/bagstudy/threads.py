"""Share work between threads. Compiled code releases the GIL."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

from bagstudy.tree_settings import require_whole

Item = TypeVar("Item")
Result = TypeVar("Result")
WORTH_THREADS = 2**15  # rows; a shorter column is done before a thread has started


def share(work: Callable[[int, int], Result], size: int, threads: int, least: int = 1) -> list[Result]:
    """Call work(start, stop) on even shares of range(size), none smaller than `least`."""
    require_whole("threads", threads, 1)
    threads = min(threads, size // least)
    if threads <= 1:
        return [work(0, size)]
    first, *others = pairwise(size * thread // threads for thread in range(threads + 1))
    with ThreadPoolExecutor(len(others)) as pool:
        futures = [pool.submit(work, *span) for span in others]
        return [work(*first), *(future.result() for future in futures)]


def each(work: Callable[[Item], Result], columns: Sequence[Item], rows: int, threads: int) -> list[Result]:
    """Call `work` on each column of a table. Columns differ in cost, so a free thread takes the next."""
    if threads == 1 or rows < WORTH_THREADS:
        return [work(column) for column in columns]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, columns))
