"""A figure: panels that share a legend, their data, and a caption."""

from typing import Any, NamedTuple

import altair as alt
import polars as pl

from bagstudy.report.charts.drawn import Control
from bagstudy.report.charts.style import CONFIG, Series

WIDTHS = {1: 560, 2: 310, 3: 200}  # of a panel, by the number of columns


class Panel(NamedTuple):
    chart: Any
    rows: pl.DataFrame


class Figure(NamedTuple):
    name: str
    title: str
    caption: str
    panels: list[Panel]
    columns: int = 2
    controls: tuple[Control, ...] = ()
    fixed: bool = False  # on a narrow screen it scrolls, since it cannot shrink
    legend: bool = True
    series: tuple[Series, ...] = ()  # beyond those of the common style

    def data(self) -> pl.DataFrame:
        table = pl.concat([panel.rows for panel in self.panels], how="diagonal_relaxed")
        return table.select(column for column in table if column.null_count() < len(column))

    def chart(self) -> Any:
        columns = min(self.columns, len(self.panels))
        panels = [panel.chart.properties(width=WIDTHS[columns]) for panel in self.panels]
        names = [panel.rows["x"] for panel in self.panels if panel.rows.schema.get("x") == pl.String]
        layout = {
            "fixed": self.fixed,
            "longestName": max((len(name or "") for x in names for name in x), default=0),
        }
        chart = alt.concat(*panels, columns=columns, config=CONFIG, usermeta=layout)
        return chart.add_params(*(alt.param(name=c.parameter, value=c.default) for c in self.controls))
