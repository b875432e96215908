"""SQL expressions from study files, evaluated by polars."""

import re
from functools import cache

import numpy as np
import polars as pl
import polars.selectors as cs

from bagstudy.errors import StudyError, suggest
from bagstudy.study import powers

TEXT = "(?:'[^']*')+"
_LITERAL = rf"(?:{TEXT}|[-+]?[\d.]+(?:e[-+]?\d+)?|TRUE\b|FALSE\b)"
_TOKEN = re.compile(
    rf"""{TEXT}|"[^"]*"|--.*|(?P<word>[^\W\d]\w*)?\s*(?P<open>\()|(?P<close>\))|(?P<bare>[^\W\d]\w*)"""
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?![\w.]))|[\d.]+[eE][-+]\d+|[\w.]+"
)
# These take a length, a position or a number of digits after their first argument.
_COUNTING = re.compile(
    r"ROUND|TRUNC(ATE)?|LEFT|RIGHT|SUBSTR(ING)?|SPLIT_PART|[LR]PAD|REPEAT|MOD|DECIMAL|NUMERIC"
)
_SIZED = ("CHAR", "VARCHAR", "DECIMAL", "NUMERIC", "FLOAT", "TIMESTAMP")
_NOT_OF_THE_ROW = re.compile(
    r"(RANDOM|RAND|UUID|NOW|TODAY|COUNT|SUM|COLUMNS|OVER|ROW_NUMBER)\("
    r"|SELECT|CURRENT_(DATE|TIME\w*)\(?|LOCALTIME\w*\(?"
)


def quoted(column: str) -> str:
    """A column's name as a formula must spell it."""
    return column if re.fullmatch(r"[A-Za-z_]\w*", column) else '"' + column.replace('"', '""') + '"'


def occurrence(column: str) -> str:
    """The pattern of a column's name in a formula."""
    return rf"""(?-i:(?<![\w"']){re.escape(column)}(?![\w"'])|{re.escape(f'"{column}"')})"""


def comparisons(formula: str, column: str) -> list[re.Match[str]]:
    """Where the formula compares the column itself with literals."""
    name, operator = occurrence(column), "(?:[=<>]+|!=)"
    listed = rf"\((?:\s*{_LITERAL}\s*,?)+\)"
    patterns = (
        rf"{name}\s*(?:{operator}|IS\s(?:\s*NOT\s)?(?:\s*DISTINCT\s+FROM)?)\s*(?P<literals>{_LITERAL})",
        rf"{name}\s*(?:NOT\s+)?IN\s*(?P<literals>{listed})",
        rf"{name}\s*(?:NOT\s+)?BETWEEN\s*(?P<literals>{_LITERAL}\s*AND\s*{_LITERAL})",
        rf"(?<![\w.])(?<!DATE )(?<!TIMESTAMP )(?P<literals>{_LITERAL})\s*{operator}\s*{name}",
    )
    return [match for pattern in patterns for match in re.finditer(pattern, formula, re.IGNORECASE)]


def literals(comparison: re.Match[str]) -> list[str]:
    """As they are written, so text is in quotes."""
    return re.findall(_LITERAL, comparison["literals"], re.IGNORECASE)


def is_ordering(comparison: re.Match[str]) -> bool:
    return bool(re.search(r"(?i)<(?!>)|(?<!<)>|\bBETWEEN\b", re.sub(rf'{TEXT}|"[^"]*"', "", comparison[0])))


def unquoted(literal: str) -> str:
    return literal[1:-1].replace("''", "'")


@cache
def parse(formula: str, key: str) -> pl.Expr:
    try:
        # Without the brackets, "2 x" is 2 under the name x.
        return pl.sql_expr(f"({_in_floating_point(powers.as_calls(formula), key)}\n)")
    except (pl.exceptions.PolarsError, ValueError) as error:
        cause = str(error).splitlines()[0]  # polars may quote the formula as it was rewritten
        raise StudyError(
            f"{key}: {formula!r} is not a SQL expression{f' ({cause})' * ('unable to parse' not in cause)}. "
            "Write, for example, 2 * x^2 or IF(sex = 'male', 1.1, 1). A name with spaces goes in "
            "double quotes, and a formula that starts with one in single quotes too: '\"my rate\"'."
        ) from None


def _in_floating_point(formula: str, key: str) -> str:
    """Polars reads 10 as a 32-bit integer and 1.5 as a decimal of six places, but 10e0 and 1.5e0 as floats.

    The same pass over the formula refuses whatever is not a function of the row.
    """
    calls: list[re.Match[str]] = []  # the brackets that are open

    def rewritten(token: re.Match[str]) -> str:
        if _NOT_OF_THE_ROW.fullmatch("".join(token[0].upper().split())):
            raise _not_of_the_row(token["word"] or token[0], key)
        if token["open"]:
            calls.append(token)
        elif token["close"] and calls:
            call = calls.pop()
            if call["word"] and _aggregates(formula[call.start() : token.end()]):
                raise _not_of_the_row(call["word"], key)
        elif token["number"] and not _stays_whole(token, calls):
            return f"{token[0]}e0"
        return token[0]

    return _TOKEN.sub(rewritten, formula)


def _stays_whole(number: re.Match[str], calls: list[re.Match[str]]) -> bool:
    """True of a function's count, a modulus, and a long identifier in a comparison."""
    if not number[0].isdigit():
        return False
    before, after = number.string[: number.start()].rstrip(), number.string[number.end() :].lstrip()
    function = (calls[-1]["word"] or "").upper() if calls else ""
    if function in _SIZED or (_COUNTING.fullmatch(function) and re.search(r"(?i)(,|FROM|FOR)\s*-?$", before)):
        return True
    if before.endswith("%"):
        return True
    in_arithmetic = before.endswith(tuple("+-*/")) or after.startswith(tuple("+-*/"))
    compared = function in ("", "IN", "NOT", "AND", "OR") or before.endswith(tuple("=<>"))
    identifiers = re.search(r"\d{16}", number.string[calls[-1].end() :].split(")")[0]) if calls else None
    return compared and not in_arithmetic and (len(number[0]) >= 16 or bool(function == "IN" and identifiers))


def _aggregates(call: str) -> bool:
    try:
        meta = pl.sql_expr(call).meta
        return bool(meta.root_names()) and meta.is_scalar()
    except pl.exceptions.PolarsError:  # a keyword before a bracket, or a mistake that `parse` reports
        return False


def _not_of_the_row(word: str, key: str) -> StudyError:
    return StudyError(
        f"{key}: {word} does not depend on one row alone, so its value could differ from one job to the "
        "next. Write a fixed number or date in its place, such as DATE '2024-12-31'. For a random split, "
        "use validation.folds or a column of the table; for noise in a scenario, add a feature."
    )


def columns(formula: str, key: str) -> list[str]:
    return parse(formula, key).meta.root_names()


def check_levels(formula: str, levels: dict[str, list[str]], key: str) -> None:
    """A misspelt level would match no row, and change the result without a word."""
    for name, known in levels.items():
        for comparison in comparisons(formula, name):
            for level in (unquoted(text) for text in literals(comparison) if text.startswith("'")):
                if level not in known and not is_ordering(comparison):
                    raise StudyError(f"{key}: {name} has no level {level!r}. {suggest(level, known)}")


def evaluate(formula: str, frame: pl.DataFrame, key: str) -> pl.Series:
    """The formula's value in each row. `key` says where it stands in the study file.

    Numbers are computed in floating point, except 128-bit integers, which stand for long identifiers.
    """
    used = columns(formula, key)
    for name in used:
        if name not in frame.columns:
            raise StudyError(
                f"{key}: the formula uses the unknown column {name!r}. {suggest(name, frame.columns)} "
                "Text goes in single quotes, and a name with spaces in double quotes."
            )
    floats = frame.cast({cs.numeric() - cs.by_dtype(pl.Int128): pl.Float64})
    try:
        return floats.with_columns(parse(formula, key).alias("\0"))["\0"]
    except pl.exceptions.PolarsError as error:
        raise StudyError(f"{key}: {formula!r} cannot be computed: {str(error).splitlines()[0]}.") from None


def numbers(formula: str, frame: pl.DataFrame, key: str) -> np.ndarray:
    """A condition counts as 0 or 1, and a missing value is NaN."""
    values = evaluate(formula, frame, key)
    if not (values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null)):
        raise StudyError(f"{key}: the formula gives text, and must give a number.")
    return values.cast(pl.Float64).to_numpy(writable=True)
