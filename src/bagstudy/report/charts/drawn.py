"""A finished figure, which the report can load without Altair."""

from typing import NamedTuple

INDEX = ".figures"  # in a folder of figures: their pictures and captions, for the report

State = dict[str, int]  # values of sliders, by their parameters


class Control(NamedTuple):
    """A slider on the page. It chooses which of a figure's marks are shown."""

    parameter: str
    label: str
    options: list[tuple[int, str]]  # each value with its text
    default: int


class Picture(NamedTuple):
    """A panel as SVG."""

    columns: int  # how many panels share its row
    svg: str
    narrow: str | None  # for phones, if it has a row to itself


class Drawn(NamedTuple):
    """A figure as the report takes it."""

    name: str
    title: str
    caption: str
    pictures: list[Picture]
    legend: list[tuple[str, str]]  # each key as SVG, with its label
    sheet: str  # the SVG file, with a comment in place of each picture
    csv: str  # compressed by gzip, in base64
    controls: tuple[Control, ...]
    readouts: list[tuple[str, bool, str]]  # when each sentence holds, whether it does at first, and its text


def holds(when: str, state: State) -> bool:
    """Whether conditions such as "size=3 trees>=2" are all met. The page's script has the same rule."""
    conditions = (condition.split("=") for condition in when.split())
    return all(
        state[name[:-1]] >= int(value) if name.endswith(">") else state[name] == int(value)
        for name, value in conditions
    )
