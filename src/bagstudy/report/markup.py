"""What can be done only once a template's text is whole: listing its headings, and numbering its figures.

Users' text is escaped by then, so none of it looks like a tag or a comment.
"""

import re
from typing import NamedTuple

from markupsafe import Markup

from bagstudy.report.charts.names import figure_name


class Promoted(NamedTuple):
    opening: Markup  # up to the first heading
    rest: Markup
    headings: list[tuple[str, Markup]]  # each with its anchor


def promoted(chapter: str) -> Promoted:
    """A chapter that is the whole report: its headings move up one level, and get anchors."""
    headings = []

    def heading(match: re.Match[str]) -> str:
        anchor = match[1] or figure_name("part", re.sub(r"\W+", "_", match[2].lower()))
        headings.append((anchor, Markup(match[2])))
        return f'<h2 id="{anchor}">{match[2]}</h2>'

    text = re.sub(r"<(/?)h4\b", r"<\1h3", re.sub(r'<h3(?: id="([^"]*)")?>(.*?)</h3>', heading, chapter))
    opening, start, rest = text.partition("<h2")
    return Promoted(Markup(opening), Markup(start + rest), headings)


def numbered(html: str) -> str:
    """Each comment `<!--figure:name-->` becomes the number of that figure."""
    numbers = {name: at for at, name in enumerate(re.findall(r'<figure id="([^"]+)"', html), start=1)}
    return re.sub(r"<!--figure:(.+?)-->", lambda match: str(numbers[match[1]]), html)
