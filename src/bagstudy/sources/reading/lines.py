"""Every line of a text file or sheet is the header, a row, or a title, footer or empty line."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import polars as pl

from bagstudy.errors import StudyError
from bagstudy.sources.reading import headers
from bagstudy.sources.reading.marks import JOINT, LABELLED, LINE, ROW, STORED

_NUMBER = rf"^(?:{STORED}|\s*[-+]?[.,]?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?\s*$)"
_SUMS = "(?:grand|sub|sous)?[- ]?tota(?:ls?|ux|al|le)|sum|(?:zwischen|gesamt)?summe|gesamt|average|mean"
_LABEL = rf"(?i)(?:^|{JOINT})\s*(?:(?:{_SUMS})(?:[ :][^{JOINT}]*)?|[^{JOINT}]* total\s*)(?:{JOINT}|$)"

is_number = re.compile(_NUMBER).match


class Layout(NamedTuple):
    """A file's lines, parted at the header."""

    above: list[list[str]]
    header: list[str]
    below: Iterator[pl.DataFrame]  # batches of `LINE` and "text": the cells with `JOINT` between, or null
    separator: str | None = None  # None for a sheet
    quoted_numbers: bool = False  # whether the first row starts with a number in quotes, and has others bare
    lines: int = 0  # about how many stand below the header


def refusal(line: int, cells: list[str], fault: str, remedy: str) -> StudyError:
    text = " | ".join(filter(None, cells)).replace(STORED, "")
    return StudyError(f"data.path: line {line} ({text[:80]!r}) {fault}. {remedy}")


def rows(
    layout: Layout, places: dict[str, int], counts: Counter[str], sparse: bool
) -> Iterator[pl.DataFrame]:
    """The text of the columns at `places`, in batches. Lines that are no rows are added to `counts`.

    With `sparse`, a row need not hold any number, since the table need not have a response.
    """
    if (first := next(layout.below, None)) is None:
        return
    sample = first["text"].drop_nulls().head(headers.HEAD).str.split(JOINT).to_list()
    shape = _Shape(layout, sample, places, sparse)
    for line, cells in enumerate(layout.above, start=1):
        filled = _filled(cells)
        if len(filled) >= max(3, 0.75 * shape.size) and sum(map(bool, map(is_number, filled))) > 1:
            raise refusal(line, cells, "reads like a row, but stands above the header", "Move or delete it.")
        counts["title_lines" if filled else "empty_lines"] += 1
    footer: list[pl.DataFrame] = []  # the notes since the last row, unless another row follows
    numbered = 0
    for lines in chain([first], layout.below):
        number = pl.col("text").is_not_null().cum_sum().cast(pl.Int64) + numbered
        batch = lines.with_columns(number.alias(ROW), cells=pl.col("text").fill_null("").str.split(JOINT))
        numbered = batch[-1, ROW]
        batch = shape.sort(batch, counts)
        last = (~batch["note"]).arg_true()
        if len(last):
            yield shape.columns(pl.concat([*footer, batch.head(last[-1] + 1)]))
            footer, batch = [], batch.slice(last[-1] + 1)
        footer.append(batch)
    counts["footer_lines"] += sum(map(len, footer))
    shape.check_short_rows()


def _filled(cells: list[str]) -> list[str]:
    """The cells that hold more than padding, or than a piece of a ruled line."""
    return [cell for cell in map(str.strip, cells) if cell.strip("-=+") or len(cell) == 1]


def _cell(at: int) -> pl.Expr:
    return pl.col("cells").list.get(at, null_on_oob=True)


def _has_row_names(sample: list[list[str]], layout: Layout) -> bool:
    """R writes one name fewer than there are cells, and starts each row with its name, mostly in quotes."""
    names = [cells[0] for cells in sample]
    if not all(cells[-1] for cells in sample) or len(set(names)) < len(names):
        return False
    counted = names == [str(at + 1) for at in range(len(names))]
    return layout.quoted_numbers or (counted and layout.separator in (" ", "\t"))


class _Shape:
    """What a row looks like, by the header and the first lines below it."""

    def __init__(self, layout: Layout, sample: list[list[str]], places: dict[str, int], sparse: bool) -> None:
        self.header, self.separator, self.sparse = layout.header, layout.separator, sparse
        self.named = max(at for at, cell in enumerate(self.header) if cell.strip()) + 1
        self.size = len(_filled(self.header))  # without the unnamed columns
        widths = Counter(len(cells) for cells in sample if len(cells) >= self.named and _filled(cells))
        self.width = max(widths, key=widths.__getitem__, default=self.named)
        full = [cells for cells in sample if len(cells) == self.width and _filled(cells)]
        if self.width > len(self.header) and 2 * len(full) < sum(map(bool, map(_filled, sample))):
            self.width, full = len(self.header), []
        row_names = self.width == len(self.header) + 1 and _has_row_names(full, layout)
        if row_names:
            self.header, self.named = ["", *self.header], self.named + 1
        self.places = {name: at + row_names for name, at in places.items()}
        self.names = headers.folded(self.header[at] for at in self.places.values())
        self.numeric = [at for at in self.places.values() if any(is_number(cells[at]) for cells in full)]
        self.numbered = bool(full) and all(is_number(cells[0]) for cells in full[:5])
        self.worded = 2 * sum(" " in cells[0].strip() for cells in full) > len(full)
        # A line that starts with # is a comment, unless the first column holds text like that.
        self.commented = 10 * sum(cells[0].startswith("#") for cells in full) <= len(full)
        self.short, self.first_short, self.ends_empty = 0, (0, [""]), False

    def sort(self, batch: pl.DataFrame, counts: Counter[str]) -> pl.DataFrame:
        """Counts and drops the empty lines and repeated headers, and marks each other line as note or not."""
        full = pl.col("cells").list.len() == self.width
        plain = pl.all_horizontal(
            full,
            _cell(self.numeric[0]).str.contains(_NUMBER) if self.numeric else False,
            ~pl.col("text").str.starts_with("#"),
            *(_cell(at) == "" for at in range(len(self.header), self.width)),
        )
        odd = batch.filter(~plain.fill_null(False)).select(LINE, "cells")
        kinds = pl.Series([self._kind(line, cells) for line, cells in odd.iter_rows()], dtype=pl.String)
        others = kinds.str.ends_with("_lines")
        counts.update(kinds.filter(others))
        if others.any():
            batch = batch.filter(~pl.col(LINE).is_in(odd[LINE].filter(others).implode()))
        batch = batch.with_columns(note=pl.col(LINE).is_in(odd[LINE].filter(kinds == "note").implode()))
        self.ends_empty |= batch.select((full & ~pl.col("note") & (_cell(-1) == "")).any()).item()
        return batch

    def _kind(self, line: int, cells: list[str]) -> str:
        if not (filled := _filled(cells)):
            return "empty_lines"
        if self._is_comment(cells):
            return "note"
        telling = [*self.places.values(), *[0] * self.numbered]  # a number in one of these makes a row
        if not any(is_number(cells[at]) for at in telling if at < len(cells)):
            if self.names <= headers.folded(cells):
                if filled != _filled(self.header):
                    fault = "is a second header, with other columns"
                    raise refusal(line, cells, fault, "Keep one table, with one header, in the file.")
                return "title_lines"
            few = len(filled) <= max(1, self.size // 3) and not self._is_sparse_row(cells)
            if few or (len(cells) < self.width and self.numeric):
                return "note"
        if len(cells) > self.width or "".join(cells[len(self.header) :]).strip():
            raise self._ragged(line, cells)
        if len(cells) < self.width:
            self.short, self.first_short = self.short + 1, self.first_short if self.short else (line, cells)
        return "row"

    def _is_sparse_row(self, cells: list[str]) -> bool:
        """A note starts in the first column, with words in place of a number or of a single word."""
        start = cells[0].strip()
        is_note = self.size > 1 and bool(start) and (self.numbered or (" " in start and not self.worded))
        return self.sparse and len(cells) == self.width and not is_note

    def _is_comment(self, cells: list[str]) -> bool:
        starts = cells[0].startswith("#") and not re.match(r"#[A-Z]+[/!?]", cells[0])  # not #N/A or #REF!
        return starts and self.commented and (len(cells) != self.width or 0 not in self.places.values())

    def columns(self, batch: pl.DataFrame) -> pl.DataFrame:
        """Between rows, a line of the table's width is a row, however few of its cells are filled."""
        for line, cells in batch.filter("note").select(LINE, "cells").iter_rows():
            if len(cells) != self.width or self._is_comment(cells):
                fault = "stands between the header and a row, but is no row"
                raise refusal(line, cells, fault, "Delete it, or move it above the header.")
        beside = self.width > self.named  # a sheet may have notes to the right of its table
        text = pl.col("cells").list.head(self.named).list.join(JOINT) if beside else pl.col("text")
        labelled = (text.str.contains(_LABEL) & ~text.str.contains("(?i)total loss")).alias(LABELLED)
        return batch.select(ROW, LINE, labelled, *(_cell(at).alias(name) for name, at in self.places.items()))

    def check_short_rows(self) -> None:
        """Programs leave out last empty cells throughout or never. Other short rows may lack any cell."""
        if self.short and (self.ends_empty or self.short < 3 or self.separator == " "):
            raise self._ragged(*self.first_short)

    def _ragged(self, line: int, cells: list[str]) -> StudyError:
        expected = len(self.header) if len(cells) == self.width else self.width
        return refusal(
            line,
            cells,
            f"has {len(cells)} cells, where the table has {expected}",
            "Give each column a name and each row a cell for it, with quotes around any cell that holds the "
            "separator.",
        )
