"""Text that would silently mean something else than its writer thinks."""

import polars as pl

from bagstudy.errors import StudyError


def gist(text: pl.Series) -> pl.Series:
    """Values that differ only in case, spacing, width or a final full stop are most likely one."""
    return text.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\s\p{C}]|\.$", "")


def refuse_twins(name: str, values: pl.Series, remedy: str = "") -> None:
    table = values.drop_nulls().unique().sort().rename("value").to_frame()
    twins = (
        table.group_by(gist(table["value"]).alias("folded"), maintain_order=True)
        .agg("value")
        .filter(pl.col("value").list.len() > 1)
    )
    if len(twins):
        one, other, *_ = twins[0, "value"]
        raise StudyError(
            f"for column {name!r} there is both {one!r} and {other!r}. Spell them alike{remedy}."
        )


def refuse_merged(text: pl.Series, numbers: pl.Series, remedy: str) -> None:
    """Codes such as 01234 and 1234 must not become one number."""
    pairs = pl.DataFrame({"text": text, "number": numbers}).drop_nulls().unique().sort("number", "text")
    merged = pairs.filter(pl.col("number").is_duplicated())["text"]
    if len(merged):
        raise StudyError(
            f"column {text.name!r} holds both {merged[0]!r} and {merged[1]!r}, which are the same number. "
            f"Spell them alike, or {remedy}."
        )


def has_leading_zeros(text: pl.Series) -> bool:
    return text.dtype == pl.String and bool(text.str.contains(r"^0\d+$").any())
