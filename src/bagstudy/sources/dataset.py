"""The rows of a data file that a study uses, and what became of its other lines."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from bagstudy.encoding import Bounds, Encoding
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


InputKind = Literal["number", "text", "boolean", "date", "identifier"]


@dataclass(frozen=True)
class Computed:
    """A column of `data.columns`, with what its formula takes each of its columns for."""

    name: str
    formula: str
    inputs: dict[str, InputKind]


@dataclass(frozen=True)
class Reading:
    """How a study read its file, as far as that bears on the features and the exposure of other rows."""

    categorical: list[str]  # the features that are declared to be categories
    missing: list[str]
    decimal: Literal[".", ","] | None
    separator: str | None
    encoding: str
    sheet: str | None
    computed: list[Computed]  # each after those that it uses
    exposure: str | None
    exposure_clip: Bounds


class Dataset(NamedTuple):
    """The rows of a data file that a study uses."""

    sample: Sample
    rows: np.ndarray  # each row's number in the file
    encoding: Encoding  # of the features
    classes: list[str]  # of a categorical response, in the order of their codes
    held_out: np.ndarray  # per row: whether it meets the study's holdout condition
    periods: Periods
    counts: RowCounts
    reading: Reading
    event: str = ""  # of a response of two values: the one whose probability is predicted

    def take(self, rows: np.ndarray) -> "Dataset":
        periods = self.periods._replace(codes=self.periods.codes[rows])
        return self._replace(
            sample=self.sample.take(rows), rows=self.rows[rows], held_out=self.held_out[rows], periods=periods
        )
