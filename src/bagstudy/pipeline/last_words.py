"""The sentences that a run ends on. They are taken from the pages, so that the two cannot disagree.

A template marks a paragraph or a list item for this with the attribute `data-answer` in the chapter of a
user's study, and with `data-finding` in the account of the two documents.
"""

import re

from markupsafe import Markup


def last_words(report: str, own_reports: dict[str, str]) -> str:
    """`own_reports` holds the page of each of the user's studies, by its name."""
    blocks = [_marked(report, "data-finding")]
    is_alone = len(own_reports) == 1 and not blocks[0]
    blocks += [
        [f"{name}:"] * (not is_alone) + _marked(page, "data-answer") for name, page in own_reports.items()
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _marked(page: str, attribute: str) -> list[str]:
    found = re.findall(rf"<(p|li) (?:[^<>]* )?{attribute}(?: [^<>]*)?>(.*?)</\1>", page, re.DOTALL)
    return [text for _, content in found if (text := Markup(content).striptags())]
