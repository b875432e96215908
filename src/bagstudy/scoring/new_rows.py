"""New rows, read and encoded as the study's were, though they may come in another format or dialect."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from bagstudy.errors import DialectError, StudyError
from bagstudy.scoring.description import Description, SavedFeature
from bagstudy.sources.dataset import Computed
from bagstudy.sources.reading import spelling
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
    return dict.fromkeys(_behind(about, (f.name for f in about.features))[0], "the model's features")


def exposure_sources(about: Description) -> dict[str, str]:
    return dict.fromkeys(_behind(about, filter(None, [about.reading.exposure]))[0], "the model's exposure")


@contextmanager
def opened(path: Path, about: Description, keep: Sequence[str], dialect: Dialect) -> Iterator[Cells]:
    """UTF-8 comes before the study's encoding, since it reads as any Windows encoding too, but wrongly."""
    reading, wanted = about.reading, dict.fromkeys(keep, "--keep") | feature_sources(about)
    optional = exposure_sources(about)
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
    columns = [
        _levels(values, f, f.name in about.reading.categorical) if f.levels else values.numbers(f.name)
        for f in about.features
    ]
    return about.encoding.encode(pl.DataFrame(columns))


def exposure(values: Values, about: Description) -> pl.Series | None:
    """None if the model has no exposure, or the table lacks it. A value that is no exposure is missing."""
    if not (name := about.reading.exposure):
        return None
    sources, steps = _behind(about, [name])
    if not set(sources) <= set(values.table.columns):
        return None
    clipped = replay(steps, values).numbers(name).clip(*about.reading.exposure_clip)
    return clipped.set(((clipped < 0) | ~clipped.is_finite()).fill_null(False), None)


def _levels(values: Values, feature: SavedFeature, is_declared: bool) -> pl.Series:
    """The column's text, in which a level that another program has respelt is the model's again."""
    name, levels = feature.name, feature.levels or []
    is_clipped = feature.clip != (None, None)
    text = spelt(values.numbers(name).clip(*feature.clip)) if is_clipped else values.text(name)
    unknown = text.is_not_null() & ~text.is_in(levels)
    if not unknown.any():
        return text
    others, cells, known = text.filter(unknown), values.table[name].filter(unknown), pl.Series(levels)
    # A file that stores a code as a number has lost its spelling, such as the zeros of 0120 or 1.10.
    stored = others.filter(cells.str.starts_with(STORED)) if cells.dtype == pl.String else others
    respelt = _matches(stored, known, _value) | _matches(others, known, _plain)
    if not is_declared:
        respelt = _matches(others, known, spelling.gist) | respelt
    return text.replace(respelt) if respelt else text


def _matches(cells: pl.Series, levels: pl.Series, key: Callable[[pl.Series], pl.Series]) -> dict[str, str]:
    """For each cell, the level with the same key, if there is just one."""
    cells = cells.unique()
    known = pl.DataFrame({"level": levels, "key": key(levels)}).unique("key", keep="none")
    return dict(pl.DataFrame({"cell": cells, "key": key(cells)}).join(known, "key").drop("key").iter_rows())


def _plain(text: pl.Series) -> pl.Series:
    """3 for 3.0 and 3,00, 1.5 for 1,5, and true for TRUE. Three places may be a thousand, and are kept."""
    numbers = text.str.replace(r"^(-?\d+)[.,]00?$", "$1").str.replace(r"^(-?\d+),(\d\d?)$", "$1.$2")
    return numbers.str.replace("(?i)^true$", "true").str.replace("(?i)^false$", "false")


def _value(text: pl.Series) -> pl.Series:
    return text.str.extract(r"^(-?\d{1,15}([.,]\d+)?)$").str.replace(",", ".").cast(pl.Float64, strict=False)
