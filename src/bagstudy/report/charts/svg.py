"""Vega's SVG, made small enough for a page that holds a hundred of them."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from bagstudy.report.charts.drawn import State, holds
from bagstudy.report.charts.style import FONT

NAMESPACE = "http://www.w3.org/2000/svg"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_DECIMAL = re.compile(r"-?\d+\.\d+(?:e-\d+)?")
_FLAT = re.compile(r"(L[\d.]+,([\d.]+))(?:L[\d.]+,\2(?![\d.]))+(?=L[\d.]+,\2(?![\d.]))")
_NOTE = re.compile(r"when (.*?)\|(.*)", re.DOTALL)
_UNUSED = ("role", "aria-roledescription", "aria-hidden", "pointer-events", "font-family", "version")
_DEFAULTS = {
    "opacity": "1",
    "font-weight": "normal",
    "stroke-dasharray": "1,0",
    "transform": "translate(0,0)",
}
_INHERITED = (
    "fill",
    "fill-opacity",
    "stroke",
    "stroke-width",
    "stroke-dasharray",
    "font-size",
    "text-anchor",
)
_FRAMES = ("background", "foreground")
_CLASSES = {"role-mark": "data", "role-axis-label": "ticks"}


def tidy(svg: str, state: State) -> Element:
    """Marks get `data-tip` and `data-when` from their descriptions. Those of other states are hidden."""
    root = ElementTree.fromstring(_NOT_XML.sub(" ", svg).replace(f' xmlns="{NAMESPACE}"', "", 1))
    _tidy(root, state)
    root.attrib |= {"xmlns": NAMESPACE, "font-family": FONT, "overflow": "visible"}
    return root


def text(root: Element, hidden: bool = True) -> str:
    """Without `hidden`, it has only what shows before a slider is moved."""
    if not hidden:
        root = ElementTree.fromstring(text(root).replace(f' xmlns="{NAMESPACE}"', "", 1))
        for group in root.iter("g"):
            group[:] = [child for child in group if child.get("display") != "none"]
    return ElementTree.tostring(root, encoding="unicode")


def _tidy(element: Element, state: State) -> None:
    found = element.attrib
    for name in (*_UNUSED, *(name for name, value in _DEFAULTS.items() if found.get(name) == value)):
        found.pop(name, None)
    if kinds := [_CLASSES[kind] for kind in found.pop("class", "").split() if kind in _CLASSES]:
        found["class"] = kinds[0]
    for name in {"d", "transform", "x2", "y2"} & found.keys():
        found[name] = _DECIMAL.sub(lambda number: f"{round(float(number[0]), 1) + 0:g}", found[name])
    if "d" in found:
        found["d"] = _FLAT.sub(r"\1", found["d"])  # the inner points of a flat run
    note = _NOTE.fullmatch(found.pop("aria-label", ""))
    when, tip = note.groups() if note else ("", "")
    found |= {name: value for name, value in (("data-when", when.strip()), ("data-tip", tip)) if value}
    if not holds(when, state):
        found["display"] = "none"
    children = []
    for child in element:
        # Vega leaves empty frames, and labels that gave way to their neighbours.
        if child.get("class") in _FRAMES or (child.tag, child.get("opacity")) == ("text", "0"):
            continue
        _tidy(child, state)
        children += [child] if child.tag != "g" or (child.attrib and len(child)) else list(child)
    element[:] = children
    for name in _INHERITED if element.tag == "g" and len(children) > 1 else ():
        if len(values := {child.get(name) for child in children}) == 1 and (value := values.pop()):
            found[name] = value
            for child in children:
                del child.attrib[name]
