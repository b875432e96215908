"""SQL expressions from study files, evaluated by polars."""

import re
from functools import cache

import polars as pl
import polars.selectors as cs

from bagstudy.errors import StudyError, suggest

_TEXT = "(?:'[^']*')+"
_QUOTED_OR_DECIMAL = re.compile(r"""('[^']*'|"[^"]*")|(?<![\w.])(\d+\.\d*|\.\d+)(?![\w.])""")


def quoted(column: str) -> str:
    """A column's name as a formula must spell it."""
    return column if re.fullmatch(r"[A-Za-z_]\w*", column) else '"' + column.replace('"', '""') + '"'


@cache
def parse(formula: str, key: str) -> pl.Expr:
    # polars reads 1.5 as a decimal, which it divides to six places only, but 1.5e0 as a float.
    floats = _QUOTED_OR_DECIMAL.sub(lambda match: match[1] or f"{match[2]}e0", formula)
    try:
        return pl.sql_expr(f"({floats}\n)")  # without the brackets, "2 x" is 2 under the name x
    except pl.exceptions.PolarsError as error:
        raise StudyError(
            f"{key}: {formula!r} is not a SQL expression ({str(error).splitlines()[0]}). "
            "Write, for example, 2 * POWER(x, 2) or IF(sex = 'male', 1.1, 1)."
        ) from None


def columns(formula: str, key: str) -> list[str]:
    return parse(formula, key).meta.root_names()


def check_levels(formula: str, levels: dict[str, list[str]], key: str) -> None:
    """A misspelt level would match no row, and change the result without a word."""
    for name, known in levels.items():
        column = rf'(?:(?<![\w"]){re.escape(name)}|"{re.escape(name)}")'
        for compared in re.findall(
            rf"{column}\s*(?:==?|!=|<>|(?i:(?:NOT\s+)?IN))\s*({_TEXT}|\((?:\s*{_TEXT}\s*,?)+\))", formula
        ):
            for level in (text[1:-1].replace("''", "'") for text in re.findall(_TEXT, compared)):
                if level not in known:
                    raise StudyError(f"{key}: {name} has no level {level!r}. {suggest(level, known)}")


def evaluate(formula: str, frame: pl.DataFrame, key: str) -> pl.Series:
    """The formula's value in each row. `key` says where it stands in the study file."""
    used = columns(formula, key)
    for name in used:
        if name not in frame.columns:
            raise StudyError(
                f"{key}: the formula uses the unknown column {name!r}. {suggest(name, frame.columns)} "
                "Text goes in single quotes, and a name with spaces in double quotes."
            )
    try:
        return frame.cast({cs.numeric(): pl.Float64}).with_columns(parse(formula, key).alias("\0"))["\0"]
    except pl.exceptions.PolarsError as error:
        raise StudyError(f"{key}: {formula!r} cannot be computed: {str(error).splitlines()[0]}.") from None
