"""A figure's legend, and the SVG file that holds it above the panels."""

from xml.sax.saxutils import escape

from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.style import FONT, FONT_SIZE, INK, LETTER, Series
from bagstudy.report.charts.svg import NAMESPACE

WIDTH = 680  # pixels, which is the text of an A4 page
PLACE = "<!--panel-->"
_KEY, _LINE = 32, 20  # the width of a key, and the height of a line of the legend


def legend(figure: Figure) -> list[tuple[str, str]]:
    """Each series' key as SVG, with its label."""
    lined = {label for panel in figure.panels for label in panel.lined}
    marked = {label for panel in figure.panels for label in panel.marked}
    return [
        (
            _key(series, series.label in lined, series.label in marked or series.label not in lined),
            series.label,
        )
        for series in figure.looks()
        if figure.legend and series.in_legend
    ]


def _key(series: Series, lined: bool, marked: bool) -> str:
    radius = series.area**0.5 / 2 * 1.15
    line = (
        f'<path d="M1,7H{_KEY - 1}" stroke-width="2" stroke-dasharray="{",".join(map(str, series.dash))}"/>'
    )
    marker = (
        f'<path d="{series.path}" transform="translate({_KEY / 2},7) scale({radius:.2f})" '
        f'fill="{series.filling}" stroke-width="{1.2 / radius:.2f}"/>'
    )
    return (
        f'<svg width="{_KEY}" height="14" overflow="visible" stroke="{series.colour}">'
        f"{line * lined}{marker * marked}</svg>"
    )


def sheet(keys: list[tuple[str, str]], heights: list[list[int]]) -> str:
    """With `PLACE` for each panel. `heights` has those of the panels, row by row."""
    parts, x, y = [], 0.0, 4
    for key, label in keys:
        if x and x + _KEY + len(label) * LETTER > WIDTH:
            x, y = 0, y + _LINE
        words = f'<text x="{_KEY + 4}" y="11" font-size="{FONT_SIZE}" fill="{INK}">{escape(label)}</text>'
        parts.append(f'<g transform="translate({x:.0f},{y})">{key}{words}</g>')
        x += _KEY + len(label) * LETTER + 16
    y += _LINE * bool(keys)
    for row in heights:
        parts += [
            f'<g transform="translate({at * WIDTH // len(row)},{y})">{PLACE}</g>' for at in range(len(row))
        ]
        y += max(row)
    return (
        f'<svg xmlns="{NAMESPACE}" width="{WIDTH}" height="{y}" viewBox="0 0 {WIDTH} {y}" '
        f'font-family="{FONT}"><rect width="{WIDTH}" height="{y}" fill="white"/>{"".join(parts)}</svg>'
    )


def filled(sheet: str, panels: list[str]) -> str:
    return "".join(part + panel for part, panel in zip(sheet.split(PLACE), [*panels, ""], strict=True))
