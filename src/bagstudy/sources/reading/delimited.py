"""The lines of a text file whose cells are parted by a separator."""

import csv
import gzip
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice, product
from pathlib import Path
from typing import TextIO

import polars as pl

from bagstudy.errors import StudyError
from bagstudy.sources.reading import headers
from bagstudy.sources.reading.lines import Layout, is_number, refusal
from bagstudy.sources.reading.marks import JOINT, LINE
from bagstudy.study import limits

SEPARATORS = ",;\t| "
_BATCH_CELLS = 1_000_000
_CHUNK = 1 << 22  # characters
_QUOTES = 'Close the quote or remove it. Inside a quoted cell, a quote is written twice: "rims 17""".'


def binary(path: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def opened(path: Path, encoding: str) -> TextIO:
    return io.TextIOWrapper(binary(path), "utf-8-sig" if encoding == "utf-8" else encoding)


def count_lines(stream: TextIO, most: int) -> int:
    """Stops as soon as there are more than `most`, and keeps nothing: a small archive can hide any size."""
    lines = size = 0
    while lines <= most and (chunk := stream.read(_CHUNK)):
        ends, size = chunk.count("\n"), size + len(chunk)
        if size > limits.DATA_BYTES or (len(chunk) == _CHUNK and not ends):
            raise StudyError(
                f"data.path: past the limit of {limits.DATA_BYTES:,} characters, or {_CHUNK:,} in a line."
            )
        if "\0" in chunk:
            raise UnicodeError
        lines += ends
    stream.seek(0)
    return lines


def layout(stream: TextIO, wanted: Collection[str]) -> Layout:
    """The header is the first line that holds the most wanted names, and the separator is what parts them."""
    head = list(islice(stream, headers.HEAD)) or [""]

    best, at, separator = (0, 0, False, 0), 0, ","
    for line, mark in product(range(len(head)), SEPARATORS):
        cells = _first(head[line : line + 10], mark)  # names may hold line breaks
        matches, filled = headers.likeness(cells, wanted)
        # Any sentence parts at its spaces, so spaces count last.
        likeness = matches, filled * (mark != " "), mark != " ", -"".join(cells).count("\n")
        if likeness > best:
            best, at, separator = likeness, line, mark
        if best == (len(headers.folded(wanted)), 0, True, 0):
            break
    above = [_first([text], separator) for text in head[:at]]
    header = _first(head[at : at + 10], separator)
    start = at + 1 + "".join(header).count("\n")
    below = _batches(
        chain(head[start:], stream), separator, start + 1, 1 + _BATCH_CELLS // max(1, len(header))
    )
    quoted_numbers = re.match(
        rf'"\d+"([{separator}]"[^"]*")*[{separator}][^"]', "".join(head[start : start + 1])
    )
    return Layout(above, header, below, separator, bool(quoted_numbers))


def split_cells(text: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        text = (line.strip() + "\n" for line in text)
    return csv.reader(text, delimiter=separator, quotechar='"', doublequote=True, skipinitialspace=True)


def _first(lines: list[str], separator: str) -> list[str]:
    try:
        return next(split_cells(lines, separator), [])
    except csv.Error:  # too long for a header
        return lines[:1]


def _batches(text: Iterable[str], separator: str, line: int, size: int) -> Iterator[pl.DataFrame]:
    records = map(JOINT.join, split_cells(text, separator))
    blank = rf"^[\s{JOINT}]*$" if separator == "\t" else r"^\s*$"
    while True:
        texts: list[str] = []
        try:
            texts.extend(islice(records, size))
        except csv.Error:
            line += sum(text.count("\n") + 1 for text in texts)
            raise StudyError(
                f"data.path: line {line} has a cell of over {csv.field_size_limit():,} characters, as when a "
                f"quote is left open. {_QUOTES}"
            ) from None
        if not texts:
            return
        joined = pl.Series("text", texts, pl.String)
        breaks = joined.str.count_matches("\n", literal=True).cast(pl.Int64)
        starts = (breaks + 1).cum_sum() - breaks + (line - 1)
        for at in (breaks > 0).arg_true():
            if _swallows_rows(cells := texts[at].split(JOINT), separator):
                raise refusal(starts[at], cells, "opens a quote that takes in the lines below it", _QUOTES)
        line = starts[-1] + breaks[-1] + 1
        yield pl.DataFrame([starts.alias(LINE), joined.set(joined.str.contains(blank), None)])


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines holds a row's worth of separators, and pieces that are like cells."""
    for cell in cells:
        breaks, separators = cell.count("\n"), cell.count(separator)
        if breaks and separators >= max(1, len(cells) - 2):
            pieces = re.split(f"[\n{separator}]", cell)
            numbers = sum(map(bool, map(is_number, pieces)))
            if separators == breaks * (len(cells) - 1) > 2 or numbers >= max(2, len(pieces) / 8):
                return True
    return False
