"""Which line is the header, and which of its columns a name means."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from bagstudy.errors import StudyError, suggest

HEAD = 200  # the header stands among this many first lines


def plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split())


def fold(name: str) -> str:
    return plain(name).casefold()


def folded(names: Iterable[str]) -> set[str]:
    return set(map(fold, names))


def likeness(cells: list[str], wanted: Iterable[str]) -> tuple[int, int]:
    """How many wanted names a line holds. Without any, the fullest line gives the best suggestions."""
    matches = len(folded(cells) & folded(wanted))
    return matches, 0 if matches else sum(map(bool, cells))


def places(header: list[str], wanted: Mapping[str, str]) -> dict[str, int]:
    """The position of each name's column. `wanted` maps each name to the key that asks for it."""
    cells = [plain(cell) for cell in header]
    if not any(cells):
        raise StudyError("data.path: the file is empty.")
    return {name: _place(name, key, cells) for name, key in wanted.items()}


def _place(name: str, key: str, header: list[str]) -> int:
    if re.fullmatch(r"\*|\^.*\$", name):  # polars would take it for a pattern
        raise StudyError(f"{key}: a column cannot be named {name!r}; rename it.")
    exact = [at for at, cell in enumerate(header) if cell == plain(name)]
    found = exact or [at for at, cell in enumerate(header) if cell.casefold() == plain(name).casefold()]
    if len(found) > 1:
        raise StudyError(f"{key}: the table has {len(found)} columns named {name!r}; rename all but one.")
    if not found:
        choices = (cell[:80] for cell in header if cell)
        raise StudyError(f"{key}: the table has no column {name!r}. {suggest(name, choices)}")
    return found[0]
