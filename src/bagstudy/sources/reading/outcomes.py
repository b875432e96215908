"""A response of two values as 0 and 1, where 1 is the event whose probability is predicted."""

import polars as pl

from bagstudy.errors import StudyError
from bagstudy.sources.reading import spelling
from bagstudy.sources.reading.numerals import spelt

_EVENTS = ("true", "yes", "y", "ja", "oui", "si", "sí")


def outcomes(column: pl.Series, event: str | None) -> tuple[pl.Series, str]:
    """The column as numbers, and the value that counts as the event."""
    values = column.drop_nulls().unique().sort()
    names = spelt(values).to_list()
    spelling.refuse_twins(column.name, pl.Series(names, dtype=pl.String))
    if len(names) != 2:
        raise StudyError(
            f"data.response: without an exposure this family takes a response of two values, and "
            f"{column.name!r} has {len(names):,}, such as {', '.join(map(repr, names[:3]))}. For a number of "
            "successes, name the number of trials as data.exposure. Add any word that means missing to "
            "data.missing."
        )
    wanted = [event.casefold()] if event else _EVENTS
    found = [at for at, name in enumerate(names) if name.casefold() in wanted]
    if event and not found:
        raise StudyError(
            f"data.event: {column.name!r} holds {names[0]!r} and {names[1]!r}, but not {event!r}."
        )
    at = found[0] if found else 1
    return (column == values[at]).cast(pl.Float64), names[at]
