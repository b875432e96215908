"""One visual language for all figures, in colours after Okabe and Ito's for colour-blind readers."""

from itertools import cycle
from typing import Any, NamedTuple

INK, GREY, GRID = "#22272e", "#6b7280", "#e8eaed"
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
FONT_SIZE = 12
LETTER = 6.4  # pixels to allow for a character of that size

# Outlines of about equal area, in the square from −1 to 1.
SHAPES = {
    "circle": "M1,0A1,1,0,1,1,-1,0A1,1,0,1,1,1,0",
    "square": "M-.9,-.9H.9V.9H-.9Z",
    "diamond": "M-1.2,0L0,-1.2L1.2,0L0,1.2Z",
    "cross": "M-1.1,-.35H-.35V-1.1H.35V-.35H1.1V.35H.35V1.1H-.35V.35H-1.1Z",
    "triangle-up": "M0,-1.3L1.15,.75H-1.15Z",
    "triangle-down": "M0,1.3L1.15,-.75H-1.15Z",
}


class Series(NamedTuple):
    label: str
    colour: str
    dash: tuple[int, ...] = (1, 0)
    shape: str = "circle"
    in_legend: bool = True  # if not, its panel's title names it
    hollow: bool = False  # its markers are large outlines, through which another series' markers show

    @property
    def path(self) -> str:
        return SHAPES[self.shape]

    @property
    def filling(self) -> str:
        return "transparent" if self.hollow else self.colour

    @property
    def area(self) -> int:
        return 84 if self.hollow else 30


SERIES = {
    "truth": Series("True model", INK, (7, 3), "cross"),
    "actual": Series("Actual", INK),
    "sample": Series("Training sample", "#a3a9b3", in_legend=False),
    "formula": Series("Formula", INK, (7, 3), "cross"),
    "exact": Series("Exact law", INK, (7, 3), "cross"),
    "bootstrap": Series("Bootstrap", "#0072B2"),
    "equal": Series("Reference", GREY, (7, 3), "cross", in_legend=False),
    "constant": Series("Constant model", GREY, (2, 2), "cross"),
    "rival": Series("Rival", "#009E73", (8, 3, 2, 3), "triangle-down"),
    "single": Series("Single", "#D55E00", shape="square"),
    "best_single": Series("Best single model", "#8A3B00", (8, 3, 2, 3), "square"),
    "share": Series("Share", "#0072B2", in_legend=False),
    "member": Series("Member", "#B5558C", (2, 3), "diamond"),
    "bagged": Series("Bagged", "#0072B2"),
    "with": Series("Bagged, with replacement", "#0072B2"),
    "without": Series("Bagged, without replacement", "#B8860B", (5, 3), "triangle-up", hollow=True),
    "endless": Series("Endless bag", "#6B4FA0", (10, 4), "diamond", hollow=True),
    "independent": Series("Independent sets", "#009E73", (8, 3, 2, 3), "triangle-down"),
    "between": Series("Between samples", "#0072B2", in_legend=False),
    "within": Series("Within a sample", "#A9D5F0", in_legend=False),
    "distance": Series("Bags as fitted", "#0072B2"),
    "gap": Series("Without less with replacement", "#B8860B", (5, 3), "triangle-up", hollow=True),
    "rate": Series("Slope −2", GREY, (7, 3)),
}


def shades(labels: list[str]) -> tuple[Series, ...]:
    """Series for bags with ever smaller resamples."""
    looks = [
        ("#0072B2", (1, 0), "circle"),
        ("#009E73", (5, 3), "triangle-up"),
        ("#8C5BB1", (2, 3), "diamond"),
        (INK, (8, 3, 2, 3), "cross"),
    ]
    return tuple(Series(label, *look) for label, look in zip(labels, cycle(looks)))


CONFIG: dict[str, Any] = {
    "font": FONT,
    "aria": False,  # the page describes each figure by its caption
    "background": "transparent",
    "padding": {"left": 2, "right": 12, "top": 6, "bottom": 10},
    "autosize": {"type": "fit-x", "contains": "padding"},
    "view": {"stroke": None},
    "title": {"fontSize": 13, "anchor": "start", "color": INK, "offset": 8},
    "text": {"fontSize": FONT_SIZE, "color": INK},
    "axis": {
        "labelFontSize": FONT_SIZE,
        "labelColor": "#4b5563",
        "labelLimit": 0,
        "titleFontSize": FONT_SIZE,
        "titleFontWeight": "normal",
        "titleColor": INK,
        "gridColor": GRID,
        "domainColor": "#b6bbc3",
        "tickColor": "#b6bbc3",
    },
    "legend": {"disable": True},  # the panels of a figure share one, which `sheet` draws
}
