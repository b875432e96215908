"""Text that would silently mean something else than its writer thinks."""

import re

import polars as pl

from bagstudy.errors import StudyError
from bagstudy.study.formulas import quoted

_OTHER_DATE = (  # 31/12/2024 or 31 Dec 2024; 2024/12/31; Dec 31, 2024
    r"^(\d{1,2}[-/. ]+(\d{1,2}|\p{L}{3,})[-/., ]+\d{2,4}"
    r"|\d{4}[/.]\d{1,2}[/.]\d{1,2}"
    r"|\p{L}{3,}\.? \d{1,2},? \d{4})\b"
)


def refuse_twins(name: str, values: pl.Series, remedy: str = "") -> None:
    """Values that differ only in case, spacing, width or a final full stop are most likely one."""
    table = values.drop_nulls().unique().sort().rename("value").to_frame()
    folded = pl.col("value").str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\s\p{C}]|\.$", "")
    twins = (
        table.group_by(folded.alias("folded"), maintain_order=True)
        .agg("value")
        .filter(pl.col("value").list.len() > 1)
    )
    if len(twins):
        one, other, *_ = twins[0, "value"]
        raise StudyError(
            f"for column {name!r} there is both {one!r} and {other!r}. Spell them alike{remedy}."
        )


def check_condition(formula: str, column: pl.Series, key: str) -> None:
    """A condition compares text letter by letter, which suits neither loose spelling nor most dates."""
    values = column.drop_nulls().unique(maintain_order=True)
    if re.search(r"(?i)\b(STRPTIME|LOWER|UPPER|ILIKE)\b", formula):
        return
    dates = values.filter(values.str.contains(_OTHER_DATE))
    if len(dates) and re.search(r"(?i)<(?!>)|(?<!<)>|\bBETWEEN\b|'\d{4}-", formula):
        raise StudyError(
            f"{key}: column {column.name!r} holds dates such as {dates[0]!r}, which do not sort as text. "
            "Save them as "
            f"2024-12-31, or name their format: STRPTIME({quoted(column.name)}, '%d/%m/%Y') >= DATE "
            "'2024-12-31'."
        )
    for text in re.findall(r"'([^']*)'", formula):
        near = values.filter(values.str.to_lowercase() == text.lower())
        refuse_twins(
            column.name,
            pl.concat([near, pl.Series([text])]),
            f", or compare LOWER({quoted(column.name)}) in {key}",
        )
