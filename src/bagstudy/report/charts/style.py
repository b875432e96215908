"""One visual language for all figures, in colours after Okabe and Ito's for colour-blind readers."""

from itertools import cycle
from typing import Any, NamedTuple

INK, GREY, GRID = "#22272e", "#6b7280", "#e8eaed"
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"


class Series(NamedTuple):
    label: str
    colour: str
    dash: tuple[int, ...] = (1, 0)
    shape: str = "circle"
    in_legend: bool = True  # if not, its panel's title names it


SERIES = {
    "truth": Series("True model", INK, (7, 3), "M-0.15,-1H0.15V1H-0.15Z"),
    "actual": Series("Actual", INK),
    "sample": Series("Training sample", "#a3a9b3", in_legend=False),
    "formula": Series("Formula", INK, (7, 3), "cross"),
    "exact": Series("Exact law", INK, (7, 3), "cross"),
    "bootstrap": Series("Bootstrap", "#0072B2"),
    "equal": Series("Reference", GREY, (7, 3), "cross", in_legend=False),
    "rival": Series("Rival", "#009E73", (8, 3, 2, 3), "triangle-down"),
    "single": Series("Single", "#D55E00", shape="square"),
    "best_single": Series("Best single model", "#8A3B00", (8, 3, 2, 3), "square"),
    "share": Series("Share", "#0072B2", in_legend=False),
    "member": Series("Member", "#B5558C", (2, 3), "diamond"),
    "bagged": Series("Bagged", "#0072B2"),
    "with": Series("Bagged, with replacement", "#0072B2"),
    "without": Series("Bagged, without replacement", "#3FA7E0", (5, 3), "triangle-up"),
    "endless": Series("Endless bag", "#0072B2", (10, 4)),
    "independent": Series("Independent sets", "#009E73", (8, 3, 2, 3), "triangle-down"),
    "between": Series("Between samples", "#0072B2", in_legend=False),
    "within": Series("Within a sample", "#A9D5F0", in_legend=False),
    "distance": Series("Bags as fitted", "#0072B2"),
    "gap": Series("Without less with replacement", "#3FA7E0", (5, 3), "triangle-up"),
    "rate": Series("Slope −2", GREY, (7, 3)),
}


def shades(labels: list[str]) -> tuple[Series, ...]:
    """Series for bags with ever smaller resamples."""
    looks = [
        ("#08306B", (1, 0), "circle"),
        ("#2F8FD0", (5, 3), "triangle-up"),
        ("#009E73", (2, 3), "diamond"),
        ("#8C6BB1", (8, 3, 2, 3), "cross"),
    ]
    return tuple(Series(label, *look) for label, look in zip(labels, cycle(looks)))


CONFIG: dict[str, Any] = {
    "font": FONT,
    "aria": False,  # the page describes each figure by its caption
    "background": "white",
    "padding": 6,
    "view": {"stroke": None},
    "concat": {"spacing": 24},
    "title": {"fontSize": 13, "anchor": "start", "frame": "group", "color": INK, "offset": 8},
    "axis": {
        "labelFontSize": 11,
        "labelColor": "#4b5563",
        "labelLimit": 190,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titleColor": INK,
        "titleLimit": 300,
        "gridColor": GRID,
        "domainColor": "#b6bbc3",
        "tickColor": "#b6bbc3",
    },
    "legend": {
        "labelFontSize": 12,
        "labelColor": INK,
        "labelLimit": 260,
        "orient": "top",
        "columnPadding": 18,
    },
}
