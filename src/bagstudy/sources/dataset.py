"""The rows of a data file that a study uses, and what became of its other lines."""

from typing import NamedTuple

import numpy as np

from bagstudy.encoding import Encoding
from bagstudy.sources.samples import Sample


class RowCounts(NamedTuple):
    """What became of a data file's lines. Each is the header, a row, or a title, footer or empty line."""

    in_file: int  # the rows
    not_chosen: int  # left out by `data.where`
    without_exposure: int  # left out, since they have neither exposure nor a response
    title_lines: int  # text above the header, and exact repeats of the header
    footer_lines: int  # text below the last row
    empty_lines: int  # anywhere in the file


class Periods(NamedTuple):
    codes: np.ndarray  # per row, ascending with time
    labels: list[str]  # none, unless the study is validated in time


class Dataset(NamedTuple):
    """The rows of a data file that a study uses."""

    sample: Sample
    rows: np.ndarray  # each row's number in the file
    encoding: Encoding  # of the features
    classes: list[str]  # of a categorical response, in the order of their codes
    held_out: np.ndarray  # per row: whether it meets the study's holdout condition
    periods: Periods
    counts: RowCounts

    def take(self, rows: np.ndarray) -> "Dataset":
        periods = self.periods._replace(codes=self.periods.codes[rows])
        return self._replace(
            sample=self.sample.take(rows), rows=self.rows[rows], held_out=self.held_out[rows], periods=periods
        )
