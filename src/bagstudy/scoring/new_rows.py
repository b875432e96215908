"""New rows, read and encoded as the study's were, though they may come in another format or dialect."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from bagstudy.errors import DialectError, StudyError
from bagstudy.scoring.description import Description, SavedFeature
from bagstudy.sources.dataset import Computed
from bagstudy.sources.reading.computed import replay
from bagstudy.sources.reading.files import Cells, Unlabelled, open_cells
from bagstudy.sources.reading.marks import STORED
from bagstudy.sources.reading.numerals import Notation, Values, spelt


class Dialect(NamedTuple):
    """What the user says of the new file."""

    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: Sequence[str] = ()


def _behind(about: Description, names: Iterable[str]) -> tuple[list[str], list[Computed]]:
    """The table's columns and the formulas that give these columns."""
    needed, steps = dict.fromkeys(names), []
    for column in reversed(about.reading.computed):
        if column.name in needed:
            del needed[column.name]
            needed |= dict.fromkeys(column.inputs)
            steps.append(column)
    return list(needed), steps[::-1]


def feature_sources(about: Description) -> dict[str, str]:
    return dict.fromkeys(_behind(about, (f.name for f in about.features))[0], "a column of the model")


@contextmanager
def opened(path: Path, about: Description, keep: Sequence[str], dialect: Dialect) -> Iterator[Cells]:
    """UTF-8 comes before the study's encoding, since it reads as any Windows encoding too, but wrongly."""
    reading, wanted = about.reading, dict.fromkeys(keep, "--keep") | feature_sources(about)
    optional = dict.fromkeys(_behind(about, filter(None, [reading.exposure]))[0], "the exposure")
    try:
        "".encode(dialect.encoding or reading.encoding)
    except LookupError as error:
        raise StudyError(f"--encoding: {error}. Usual ones are utf-8, cp1252 and utf-16.") from None
    with ExitStack() as stack:

        def attempt(encoding: str, sheet: str | None) -> Cells:
            encoding, sheet = dialect.encoding or encoding, dialect.sheet or sheet
            unlabelled = Unlabelled(optional, keep)
            return stack.enter_context(open_cells(path, wanted, encoding, sheet, unlabelled=unlabelled))

        try:
            cells = attempt("utf-8", reading.sheet)
        except DialectError:
            cells = attempt(reading.encoding, None)
        yield cells


def values_of(
    cells: pl.DataFrame, about: Description, dialect: Dialect, usual: str | None, separator: str | None = None
) -> Values:
    """`usual` is the decimal mark for numbers that have two readings, where no other number shows it."""
    numbers = [f.name for f in about.features if not f.levels] + [about.reading.exposure or ""]
    numbers += [name for c in about.reading.computed for name, kind in c.inputs.items() if kind == "number"]
    notation = Notation(dialect.decimal, [*about.reading.missing, *dialect.missing], separator, usual)
    return Values(cells, notation, [name for name in numbers if name in cells.columns])


def encoded(values: Values, about: Description) -> np.ndarray:
    """The matrix of the features. An unseen level has the code after the last."""
    values = replay(_behind(about, (feature.name for feature in about.features))[1], values)
    columns = [_levels(values, f) if f.levels else values.numbers(f.name) for f in about.features]
    return about.encoding.encode(pl.DataFrame(columns))


def exposure(values: Values, about: Description) -> pl.Series | None:
    """None if the model has no exposure, or the table lacks it."""
    if not (name := about.reading.exposure):
        return None
    sources, steps = _behind(about, [name])
    if not set(sources) <= set(values.table.columns):
        return None
    return replay(steps, values).numbers(name).clip(*about.reading.exposure_clip)


def _levels(values: Values, feature: SavedFeature) -> pl.Series:
    """The column's text, in which a level that another program has respelt is the model's again."""
    name, levels = feature.name, feature.levels or []
    is_clipped = feature.clip != (None, None)
    text = spelt(values.numbers(name).clip(*feature.clip)) if is_clipped else values.text(name)
    unknown = text.is_not_null() & ~text.is_in(levels)
    if not unknown.any():
        return text
    # A file that stores a code as a number has lost its spelling, such as the zeros of 0120 or 1.10.
    cells = values.table[name].filter(unknown)
    others = text.filter(unknown)
    stored = set(
        (others.filter(cells.str.starts_with(STORED)) if cells.dtype == pl.String else others).unique()
    )
    by_text, by_value = _unique(levels, _plain), _unique(levels, _value)
    respelt = {
        cell: by_text.get(_plain(cell)) or (by_value.get(_value(cell)) if cell in stored else None) or cell
        for cell in others.unique()
    }
    return text.replace(respelt)


def _plain(level: str) -> str:
    """3 for 3.0 and 3,00, 1.5 for 1,5, and true for TRUE. Three places may be a thousand, and are kept."""
    if number := re.fullmatch(r"(-?\d+)[.,](\d\d?)", level):
        return f"{number[1]}.{number[2]}" if int(number[2]) else number[1]
    return level.lower() if level.lower() in ("true", "false") else level


def _value(level: str) -> Hashable:
    return float(level.replace(",", ".")) if re.fullmatch(r"-?\d{1,15}([.,]\d+)?", level) else level


def _unique(levels: list[str], key: Callable[[str], Hashable]) -> dict[Hashable, str]:
    """The levels by their keys, less those that share one."""
    counts = Counter(map(key, levels))
    return {key(level): level for level in levels if counts[key(level)] == 1}
