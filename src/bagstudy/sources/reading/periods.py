"""The periods of a column of years, dates or the like, in the order of time."""

import numpy as np
import polars as pl

from bagstudy.errors import StudyError
from bagstudy.sources.dataset import Periods
from bagstudy.sources.reading.numerals import spelt
from bagstudy.study.formulas import quoted

MOST_PERIODS = 24
POOLED_PERIODS = 10  # of about equal size, into which a column with more values is cut


def periods(column: pl.Series) -> Periods:
    values = column.unique().sort()
    if column.dtype == pl.String:
        patterns = values.str.replace_all(r"\d", "0")
        if not (patterns.n_unique() == 1 and patterns.str.contains(r"^\D*0000").all()):
            raise StudyError(
                f"validation.time: column {column.name!r} holds {values[-1]!r}, whose place in time is not "
                "certain. Use numbers, or write all values alike with the year first, as in 2024-12-31 or "
                "2024-Q1. Or give their format in a line under data.columns, and name that column:\n"
                f"    period: STRPTIME({quoted(column.name)}, '%d/%m/%Y')"
            )
    if len(values) < 2:
        raise StudyError(f"validation.time: column {column.name!r} has one value; at least two are needed.")
    ranks, names = column.rank("dense").to_numpy().astype(np.int64) - 1, spelt(values).to_list()
    lasts = np.arange(len(values))
    if len(values) > MOST_PERIODS:
        shares = np.arange(1, POOLED_PERIODS + 1) / POOLED_PERIODS
        lasts = np.union1d(
            np.quantile(ranks, shares, method="inverted_cdf").clip(max=len(values) - 2), lasts[-1:]
        )
        lasts = np.delete(lasts, -2) if len(lasts) > 2 else lasts
    firsts = np.append(0, lasts[:-1] + 1)
    labels = [" to ".join(dict.fromkeys([names[a], names[b]])) for a, b in zip(firsts, lasts, strict=True)]
    return Periods(np.searchsorted(lasts, ranks), labels)
