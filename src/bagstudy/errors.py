"""The error that users see."""

import difflib
import re
from collections.abc import Iterable


class StudyError(Exception):
    """A mistake in a study file or its data. Shown as one message, without a traceback."""


class DialectError(StudyError):
    """A file does not have the text encoding or the sheet that it was opened with."""


_AS_OPTIONS = {
    r"^data\.path: ": "",
    r"\bdata\.(decimal|encoding|sheet|missing)\b": r"--\1",
    r'decimal: "([.,])"': r'--decimal "\1"',
}


def with_options(error: StudyError) -> StudyError:
    """The messages about a table name a study's keys. A command that reads one has options in their place."""
    message = str(error)
    for pattern, option in _AS_OPTIONS.items():
        message = re.sub(pattern, option, message)
    return StudyError(message)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest of `choices`, or lists them when none is near."""
    known = {choice.casefold(): choice for choice in choices}
    if near := difflib.get_close_matches(word.casefold(), known, n=1):
        return f"Did you mean {known[near[0]]!r}?"
    names = list(known.values())
    return f"Choose from: {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."
