"""A figure as SVG, PNG, PDF and CSV, and as the report takes it."""

import base64
import gzip
import json
import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import vl_convert

from bagstudy import result_tables
from bagstudy.report.charts import sheet, svg
from bagstudy.report.charts.drawn import Drawn, Picture, holds
from bagstudy.report.charts.figure import Figure, Panel
from bagstudy.report.charts.layers import RESERVED
from bagstudy.report.charts.style import CONFIG

NARROW = sheet.WIDTH // 2  # a phone has room for this
_LOOKS = {"stroke": "colour", "strokeDash": "dash", "fill": "colour", "shape": "path", "size": "area"}


def specification(figure: Figure, panel: Panel, width: int) -> dict[str, Any]:
    """The Vega-Lite specification of one panel."""
    spec, series = panel.chart(width).to_dict(validate=False), figure.looks()
    domain = [each.label for each in series]
    for encoding in (layer["encoding"] for layer in spec["layer"]):
        for channel, look in (_LOOKS | ({"fill": "filling"} if "shape" in encoding else {})).items():
            if encoding.get(channel, {}).get("field") == "series":
                encoding[channel]["scale"] = {
                    "type": "ordinal",
                    "domain": domain,
                    "range": [getattr(s, look) for s in series],
                }
    spec |= {"config": CONFIG, "resolve": {"scale": {"fill": "independent"}}}
    # Titles and scales get the invisible space that such names have in the data.
    return json.loads(re.sub(rf'(?<!\\)"{RESERVED[1:-1]}"', '"\\1\u200b"', json.dumps(spec)))


def write(figure: Figure, folder: Path) -> Drawn:
    state, keys = {control.parameter: control.default for control in figure.controls}, sheet.legend(figure)

    def draw(panel: Panel, width: int) -> Element:
        spec = specification(figure, panel, width)
        return svg.tidy(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]), state)

    pictures, stills, heights = [], [], []
    for row in figure.grid():
        drawn = [draw(panel, sheet.WIDTH // len(row)) for panel in row]
        narrow = svg.text(draw(row[0], NARROW)) if len(row) == 1 else None
        pictures += [Picture(len(row), svg.text(each), narrow) for each in drawn]
        stills += [svg.text(each, hidden=not state) for each in drawn]
        heights.append([int(float(each.attrib["height"])) for each in drawn])
    frame = sheet.sheet(keys, heights)
    whole, csv = sheet.filled(frame, stills), result_tables.csv(figure.data())
    (folder / f"{figure.name}.svg").write_text(whole, encoding="utf-8")
    (folder / f"{figure.name}.png").write_bytes(vl_convert.svg_to_png(whole, scale=2))
    (folder / f"{figure.name}.pdf").write_bytes(vl_convert.svg_to_pdf(whole))
    (folder / f"{figure.name}.csv").write_bytes(csv)
    packed = base64.b64encode(gzip.compress(csv, 6, mtime=0)).decode()
    whens = [(" ".join(f"{key}={value}" for key, value in at.items()), text) for at, text in figure.readouts]
    readouts = [(when, holds(when, state), text) for when, text in whens]
    return Drawn(
        figure.name, figure.title, figure.caption, pictures, keys, frame, packed, figure.controls, readouts
    )
