"""A figure: panels that share a legend, their data, and a caption."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import polars as pl

from bagstudy.report.charts.drawn import Control, State
from bagstudy.report.charts.style import SERIES, Series

_NAMES = {
    "panel": "Panel",
    "series": "Series",
    "se": "Standard error",
    "lower": "Lower end",
    "upper": "Upper end",
    "line": "Curve",
    "rows": "Rows",
    "exposure": "Exposure",
}


class Panel(NamedTuple):
    chart: Callable[[int], Any]  # the Altair chart for a width in pixels, axes included
    rows: pl.DataFrame
    names: Mapping[str, str | None] = {}  # what readers call the columns of the rows
    lined: frozenset[str] = frozenset()  # the labels of the series that it draws as lines
    marked: frozenset[str] = frozenset()  # and of those with markers


class Figure(NamedTuple):
    name: str
    title: str
    caption: str
    panels: list[Panel]
    columns: int = 2
    controls: tuple[Control, ...] = ()
    legend: bool = True
    series: tuple[Series, ...] = ()  # beyond those of the common style
    readouts: tuple[tuple[State, str], ...] = ()  # a sentence for each state of the sliders

    def grid(self) -> list[list[Panel]]:
        """The rows of panels. A short row's panels are wider, so that no cell stays empty."""
        columns = 2 if (self.columns, len(self.panels)) == (3, 4) else self.columns
        return [self.panels[at : at + columns] for at in range(0, len(self.panels), columns)]

    def looks(self) -> list[Series]:
        """Of the series that are drawn."""
        present = {label for panel in self.panels for label in panel.rows.get_column("series", default=[])}
        own = {series.label: series for series in self.series}
        known = {series.label: series for series in SERIES.values() if series.label not in own} | own
        return [series for label, series in known.items() if label in present]

    def data(self) -> pl.DataFrame:
        """All that is drawn, with columns named as the axes and the sliders are."""
        table = pl.concat([self._named(panel) for panel in self.panels], how="diagonal_relaxed")
        last = [name for name in _NAMES.values() if name in table.columns and name not in ("Panel", "Series")]
        table = table.select(pl.all().exclude(last), *last)
        return table[[column.name for column in table if column.null_count() < len(column)]]

    def _named(self, panel: Panel) -> pl.DataFrame:
        rows, names = panel.rows, _NAMES | {key: name for key, name in panel.names.items() if name}
        for control in self.controls:
            names |= {control.parameter: control.label, f"{control.parameter}_from": f"{control.label}, from"}
            if control.parameter in rows.columns:
                text = pl.col(control.parameter).replace_strict(dict(control.options), default=None)
                rows = rows.with_columns(text)
        columns: dict[str, pl.Series] = {}
        for column in rows:
            name = names.get(column.name, column.name)
            while name in columns:  # an axis may have any name, such as that of the other axis
                name += " "
            columns[name] = column
        return pl.DataFrame(columns)
