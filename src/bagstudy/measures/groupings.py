"""Cutting a table's rows into the cells that figures show: bands of a number, or levels of a category."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

import numpy as np

from bagstudy.measures.disclosure import Disclosure

BANDS = 10
MOST_LEVELS = 22
OUTSIDE = 0  # the code of the rows that a grouping does not describe


class Grouping(ABC):
    """It has finest cells, and offers unions of them in order of importance. Those refused stay merged."""

    codes: np.ndarray  # per row of the table

    @abstractmethod
    def offers(self) -> Iterator[Sequence[int]]:
        """After each, `admitted` holds the answer."""

    admitted: bool


def settle(groupings: list[Grouping]) -> None:
    """Let the groupings take turns, so that a small table still shows something of each."""
    disclosure = Disclosure([grouping.codes for grouping in groupings])
    for at, grouping in enumerate(groupings):  # the totals that the report gives anyway
        disclosure.admit(at, range(int(grouping.codes.max()) + 1))
    for offers in zip_longest(*(grouping.offers() for grouping in groupings)):
        for at, offer in enumerate(offers):
            if offer is not None:
                groupings[at].admitted = disclosure.admit(at, offer)


class ValueGrouping(Grouping):
    """Of some of the table's rows, by a value that each of those has."""

    def __init__(self, size: int, rows: np.ndarray, codes: np.ndarray) -> None:
        self.own = codes
        self.codes = np.full(size, OUTSIDE, dtype=np.int32)
        self.codes[rows] = codes + 1

    @abstractmethod
    def cells(self) -> Iterator[tuple[str, np.ndarray]]:
        """Each cell that may be shown: its label, and its places among the rows described."""

    @abstractmethod
    def typical(self, rows: np.ndarray) -> float | None:
        """The value that stands for a cell, if one can."""


class Bands(ValueGrouping):
    """Up to ten bands of about equal size, and one for missing values. Equal values share a band."""

    def __init__(self, size: int, rows: np.ndarray, values: np.ndarray, bands: int = BANDS) -> None:
        self.values, known = values, values[~np.isnan(values)]
        tops = np.unique(known)
        if len(tops) > bands:
            tops = np.unique(np.quantile(known, np.arange(1, bands + 1) / bands, method="inverted_cdf"))
        self.count, self.cuts = len(tops), [0, len(tops) + 1]
        super().__init__(size, rows, np.searchsorted(tops, values))  # NaN sorts last

    def offers(self) -> Iterator[Sequence[int]]:
        """The missing values, then the cut in the middle, and then those that halve each part."""
        yield range(1, self.count + 2)
        cuts, spans = [self.count], deque([(0, self.count)])
        while spans:
            low, high = spans.popleft()
            if high - low > 1:
                cuts.append(middle := (low + high) // 2)
                spans += [(low, middle), (middle, high)]
        for cut in cuts:
            yield range(1, cut + 1)
            self.cuts += [cut] * self.admitted

    def cells(self) -> Iterator[tuple[str, np.ndarray]]:
        for low, high in pairwise(sorted(set(self.cuts))):
            if len(rows := np.flatnonzero((self.own >= low) & (self.own < high))):
                yield self._label(self.values[rows], low, high), rows

    def typical(self, rows: np.ndarray) -> float | None:
        known = (values := self.values[rows])[~np.isnan(values)]
        return float(np.quantile(known, 0.5, method="lower")) if len(known) else np.nan

    def _label(self, values: np.ndarray, low: int, high: int) -> str:
        """A band is named by its inner edges, since the table's extremes are single rows."""
        known = values[~np.isnan(values)]
        if not len(known):
            return "(missing)"
        first, last = (f"{float(f'{end:.{self._digits}g}'):.15g}" for end in (known.min(), known.max()))
        if first == last:
            text = first
        elif low == 0:
            text = "all" if high >= self.count else f"≤ {last}"
        else:
            text = f"≥ {first}" if high >= self.count else f"{first} to {last}"
        return text + " or missing" * (len(known) < len(values))

    @property
    def _digits(self) -> int:
        """Three significant digits, or as many as it takes to tell the bands apart."""
        spread = np.subtract(*np.nanquantile(self.values[:10_000], [0.75, 0.25]))
        size = np.nanmedian(np.abs(self.values[:10_000]))
        return 3 + (max(0, int(np.log10(size / spread))) if spread > 0 and size > 0 else 3)


class Levels(ValueGrouping):
    """The most frequent levels, each apart, and all others together."""

    def __init__(self, size: int, rows: np.ndarray, values: np.ndarray, labels: list[str]) -> None:
        codes = np.nan_to_num(values, nan=len(labels)).astype(np.int64)
        counts = np.bincount(codes)
        self.common = np.argsort(-counts, kind="stable")[: min(MOST_LEVELS, np.count_nonzero(counts))]
        self.labels, self.shown = [*labels, "(missing)"], set[int]()
        ranks = np.full(len(counts), len(self.common))
        ranks[self.common] = np.arange(len(self.common))
        super().__init__(size, rows, ranks[codes])

    def offers(self) -> Iterator[Sequence[int]]:
        yield range(1, len(self.common) + 2)
        for rank in range(len(self.common)):
            yield [rank + 1]
            self.shown |= {rank} if self.admitted else set()

    def cells(self) -> Iterator[tuple[str, np.ndarray]]:
        for rank in sorted(self.shown, key=lambda rank: self.common[rank]):
            yield self.labels[self.common[rank]], np.flatnonzero(self.own == rank)
        if len(rest := np.flatnonzero(~np.isin(self.own, list(self.shown)))):
            yield "(other)", rest

    def typical(self, rows: np.ndarray) -> float | None:
        if (rank := self.own[rows[0]]) not in self.shown:
            return None
        return float(self.common[rank]) if self.common[rank] < len(self.labels) - 1 else np.nan
