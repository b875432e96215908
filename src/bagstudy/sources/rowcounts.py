"""The rows of a data file that a study uses, and what became of its other lines."""

from typing import NamedTuple

import numpy as np

from bagstudy.sources.samples import Sample


class RowCounts(NamedTuple):
    """What became of a data file's lines. Each is the header, a row, or a title, footer or empty line."""

    in_file: int  # the rows
    not_chosen: int  # left out by `data.where`
    without_exposure: int  # left out, since they have neither exposure nor a response
    repeated: int  # used, but equal to an earlier row in the response and in every feature
    title_lines: int  # text above the header, and exact repeats of the header
    footer_lines: int  # text below the last row
    empty_lines: int  # anywhere in the file


class Dataset(NamedTuple):
    """The rows of a data file that a study uses, in the file's order."""

    sample: Sample
    rows: np.ndarray  # each row's number in the file
    levels: dict[str, list[str]]  # per feature: its levels, or none if it is a number
    classes: list[str]  # of a categorical response, in the order of their codes
    held_out: np.ndarray | None  # per row, if the study has a holdout
    counts: RowCounts
