"""A figure as SVG, PNG, PDF and CSV."""

import json
import re
from pathlib import Path
from typing import Any

import vl_convert

from bagstudy import result_tables
from bagstudy.report.charts.drawn import Drawn
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.panels import RESERVED
from bagstudy.report.charts.style import INK, SERIES, Series

_LOOKS = {"stroke": "colour", "strokeDash": "dash", "fill": "colour", "shape": "shape"}
_LINE_KEYS = {"symbolType": "stroke", "symbolSize": 750, "symbolStrokeWidth": 2.2, "clipHeight": 14}


def specification(figure: Figure) -> dict[str, Any]:
    """The Vega-Lite specification. Its one legend shows lines where the figure has curves, and else dots."""
    spec = figure.chart().to_dict(validate=False)
    encodings = [layer["encoding"] for panel in spec["concat"] for layer in panel["layer"]]
    curves = any(layer["mark"]["type"] == "line" for panel in spec["concat"] for layer in panel["layer"])
    present = set(figure.data().get_column("series", default=[]))
    series = list(
        dict.fromkeys(series for series in (*SERIES.values(), *figure.series) if series.label in present)
    )
    keyed = [s.label for s in series if s.in_legend]
    legend = {"title": None, "values": keyed, "symbolOpacity": 1} | (
        _LINE_KEYS if curves else {"symbolSize": 110}
    )
    if sum(map(len, keyed)) > 70:
        legend["columns"] = 2
    for channel, look in _LOOKS.items():
        shown = channel.startswith("stroke") == curves
        # Vega-Lite merges the legends of equal domains, so the hidden ones get a domain of their own.
        listed = series if shown else [*series, Series("", INK)]
        scale = {"domain": [s.label for s in listed], "range": [getattr(s, look) for s in listed]}
        for encoding in (e[channel] for e in encodings if e.get(channel, {}).get("field") == "series"):
            encoding |= {"scale": scale, "legend": legend if shown and figure.legend else None}
    # Titles and legends get the invisible space that such names have in the data.
    return json.loads(re.sub(rf'(?<!\\)"{RESERVED[1:-1]}"', '"\\1\u200b"', json.dumps(spec)))


def script() -> str:
    """Vega, Vega-Lite and Vega-Embed, in the versions that drew the files."""
    return vl_convert.javascript_bundle()  # type: ignore[call-arg]


def write(figure: Figure, folder: Path) -> Drawn:
    spec = specification(figure)
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    (folder / f"{figure.name}.svg").write_text(svg, encoding="utf-8")
    (folder / f"{figure.name}.png").write_bytes(vl_convert.svg_to_png(svg, scale=2))
    (folder / f"{figure.name}.pdf").write_bytes(vl_convert.svg_to_pdf(svg))
    (folder / f"{figure.name}.csv").write_bytes(result_tables.csv(figure.data()))
    return Drawn(figure.name, figure.title, figure.caption, spec, figure.controls)
