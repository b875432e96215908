"""A condition sees each column as what it is: numbers, booleans, dates, identifiers or text."""

import re
from collections.abc import Collection
from datetime import datetime, time

import polars as pl

from bagstudy.errors import StudyError
from bagstudy.sources.dataset import InputKind
from bagstudy.sources.reading import spelling
from bagstudy.sources.reading.numerals import Values, read
from bagstudy.study import formulas
from bagstudy.study.formulas import quoted, unquoted

_ISO_DATE = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?$"
_OTHER_DATE = (  # 31/12/2024 or 31 Dec 2024; 2024/12/31 or 2024-7-1; Dec 31, 2024; 31DEC2024
    r"^(\d{1,2}[-/. ]+(\d{1,2}|\p{L}{3,})[-/., ]+\d{2,4}"
    r"|\d{4}([/.]\d{1,2}[/.]\d{1,2}|-\d-\d{1,2}|-\d\d-\d)"
    r"|\p{L}{3,}\.? \d{1,2},? \d{4}|\d{1,2}\p{L}{3}\d{2,4})\b"
)
_TEXT_FUNCTIONS = (
    r"STRPTIME|DATE|LOWER|UPPER|LEFT|RIGHT|SUBSTR(ING)?|\w*LENGTH|[LR]?TRIM|REPLACE|STARTS_WITH|ENDS_WITH"
    r"|STRPOS|SPLIT_PART|REGEXP_LIKE|[LR]PAD"
)
_AS_TEXT = (
    rf"\b({_TEXT_FUNCTIONS})\s*\(\s*COLUMN|\bCONCAT\w*\s*\([^()]*COLUMN|\|\|\s*COLUMN"
    r"|\b(COALESCE|IFNULL|NULLIF)\s*\(\s*COLUMN\s*,\s*'|\bCASE\s+COLUMN\s+WHEN\s*'"
    r"|COLUMN\s*((NOT\s+)?([IR]?LIKE|REGEXP)\b|!?~|\|\||(AS\s+|::)(TEXT|VARCHAR|STRING|CHAR))"
)


def holds(formula: str, values: Values, codes: Collection[str], key: str) -> pl.Series:
    """The condition's value in each row. `codes` are the columns that the study declares to be no numbers."""
    dated, columns = typed(formula, values, codes, key)
    result = formulas.evaluate(dated, values.table.with_columns(columns), key)
    if result.dtype != pl.Boolean:
        raise StudyError(f"{key}: should be a condition, such as Year = 2020, not {dated!r}.")
    return result


def typed(formula: str, values: Values, codes: Collection[str], key: str) -> tuple[str, list[pl.Series]]:
    """The formula with dates in place of text that stands for them, and its columns as it sees them."""
    columns = []
    for name in dict.fromkeys(formulas.columns(formula, key)):
        columns.append(column := _typed(formula, name, values, name in codes, key))
        if column.dtype.is_temporal():
            formula = _with_dates(formula, name)
    return formula, columns


def kind_of(column: pl.Series) -> InputKind:
    kinds: dict[object, InputKind] = {pl.Float64: "number", pl.String: "text", pl.Boolean: "boolean"}
    return "date" if column.dtype.is_temporal() else kinds.get(column.dtype.base_type(), "identifier")


def read_as(kind: InputKind, formula: str, name: str, values: Values, key: str) -> pl.Series:
    """The column as this kind, whatever its own values suggest."""
    match kind:
        case "text":
            equal = [each for each in formulas.comparisons(formula, name) if not formulas.is_ordering(each)]
            words = [unquoted(text) for each in equal for text in formulas.literals(each) if text[0] == "'"]
            if not _asks_for_text(formula, name):
                _refuse_near_misses(values.text(name).drop_nulls().unique(maintain_order=True), words, key)
            return values.text(name)
        case "date":
            return _dates(values.text(name), key)
        case "number":
            return values.numbers(name)
        case "boolean":
            return values.numbers(name) != 0
        case "identifier":
            whole = values.text(name).cast(pl.Int128, strict=False)
            return whole.fill_null(values.numbers(name).cast(pl.Int128, strict=False))


def _asks_for_text(formula: str, name: str) -> bool:
    return bool(re.search(_AS_TEXT.replace("COLUMN", formulas.occurrence(name)), formula, re.IGNORECASE))


def _typed(formula: str, name: str, values: Values, is_code: bool, key: str) -> pl.Series:
    """Text in quotes or a text function asks for the column's text. Otherwise its values decide."""
    text = values.text(name)
    if _asks_for_text(formula, name):
        return text
    comparisons = formulas.comparisons(formula, name)
    literals = [literal for comparison in comparisons for literal in formulas.literals(comparison)]
    words = [unquoted(literal) for literal in literals if literal.startswith("'")]
    ordered = any(map(formulas.is_ordering, comparisons))
    distinct = text.drop_nulls().unique(maintain_order=True)
    if len(distinct) and distinct.str.contains(_ISO_DATE).all() and all(map(_moment, words)):
        return _dates(text, key)
    _refuse_other_dates(formula, distinct, words, key)
    if words and not ordered and len(words) == len(literals):
        _refuse_near_misses(distinct, words, key)
        return text
    if distinct.str.contains(r"^-?\d{1,38}$").all() and distinct.str.contains(r"\d{16}").any():
        column = text.cast(pl.Int128)  # floating point would lose the last digits
    else:
        column = values.or_booleans(name)
    if column.dtype == pl.String and len(words) < len(literals):
        odd = distinct.filter(read(distinct, ".").is_null()).append(distinct)[0]
        raise StudyError(
            f"{key}: column {name!r} holds text, such as {odd!r}. Compare it with text in single quotes, or "
            "add any word that means missing to data.missing."
        )
    if column.dtype.is_numeric() and words:
        if len({len(code) for code in (*distinct, *words)}) == 1 or not len(distinct):
            return text  # codes of one length sort alike as text and as numbers
        raise StudyError(
            f"{key}: column {name!r} holds numbers, such as {distinct[0]}. Compare it with a number, not "
            f"with the text {words[0]!r}."
        )
    if column.dtype.is_numeric() and not ordered and (is_code or spelling.has_leading_zeros(distinct)):
        named = pl.Series(literals, dtype=pl.String).cast(pl.Float64, strict=False).implode()
        asked = column.cast(pl.Float64).is_in(named)
        spelling.refuse_merged(text.filter(asked), column.filter(asked), f"use single quotes in {key}")
    return column


def _moment(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if re.match(_ISO_DATE, text) else None
    except ValueError:
        return None


def _dates(text: pl.Series, key: str) -> pl.Series:
    moments = {value: _moment(value) for value in text.drop_nulls().unique(maintain_order=True)}
    if wrong := [value for value, moment in moments.items() if moment is None]:
        raise StudyError(
            f"{key}: column {text.name!r} holds {wrong[0]!r}, which is no date. Write it as 2024-12-31, or "
            "add it to data.missing."
        )
    column = text.replace_strict(moments, default=None, return_dtype=pl.Datetime)
    return column.dt.date() if (column.dt.time() == time()).all() else column


def _with_dates(formula: str, name: str) -> str:
    """Turns the text that a column of dates is compared with into dates."""

    def typed(literal: re.Match[str]) -> str:
        moment = datetime.fromisoformat(unquoted(literal[0]))
        return f"DATE '{moment.date()}'" if moment.time() == time() else f"TIMESTAMP '{moment}'"

    for start, end in sorted((c.span("literals") for c in formulas.comparisons(formula, name)), reverse=True):
        formula = formula[:start] + re.sub(formulas.TEXT, typed, formula[start:end]) + formula[end:]
    return formula


def _refuse_other_dates(formula: str, distinct: pl.Series, words: list[str], key: str) -> None:
    name, occurrence = distinct.name, formulas.occurrence(distinct.name)
    ordered = rf"(?i){occurrence}\s*(<(?!>)|>|(NOT\s+)?BETWEEN\b|\S+\s*DATE\b)|(<|(?<!<)>)=?\s*{occurrence}"
    if not (re.search(ordered, formula) or any(map(_moment, words))):
        return
    for dates in (distinct, pl.Series(words, dtype=pl.String)):
        if len(other := dates.filter(dates.str.contains(_OTHER_DATE))):
            raise StudyError(
                f"{key}: dates such as {other[0]!r}, for column {name!r}, do not sort as text. Write them as "
                f"2024-12-31, or name the column's format: STRPTIME({quoted(name)}, '%d/%m/%Y') >= DATE "
                "'2024-12-31'."
            )


def _refuse_near_misses(distinct: pl.Series, words: list[str], key: str) -> None:
    """Text is compared letter by letter, so 'diesel' would miss Diesel, and '2024' would miss 2024.0."""
    name, numbers = distinct.name, distinct.str.replace(",", ".").cast(pl.Float64, strict=False)
    for word in words:
        near = distinct.filter(distinct.str.to_lowercase() == word.lower()).append(pl.Series([word]))
        spelling.refuse_twins(name, near, f", or compare LOWER({quoted(name)}) in {key}")
        same = distinct.filter(numbers.is_in(read(pl.Series([word]), ".").implode()))
        if len(same) and word not in distinct:
            raise StudyError(f"{key}: column {name!r} holds {same[0]!r}, but not {word!r}. Spell them alike.")
