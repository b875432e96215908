"""A finished figure, which the report can load without Altair."""

from typing import Any, NamedTuple

INDEX = ".figures"  # in a folder of figures: their charts and captions, for the report
SCRIPT = ".script"  # beside the figures of the whole run: what draws them in a browser


class Control(NamedTuple):
    """A slider on the page that sets one of the chart's parameters."""

    parameter: str
    label: str
    options: list[tuple[int, str]]  # each value with its text
    default: int


class Drawn(NamedTuple):
    """A figure as the report takes it."""

    name: str
    title: str
    caption: str
    spec: dict[str, Any]
    controls: tuple[Control, ...]
