"""The commented study file that is proposed for a table, and what the user is told about it."""

import math
import os
import re
import textwrap
from pathlib import Path
from typing import NamedTuple

import yaml

from bagstudy.errors import StudyError
from bagstudy.proposal import exclusions, guesses
from bagstudy.proposal.guesses import Guess
from bagstudy.proposal.survey import Hints, SurveyedColumn, survey
from bagstudy.sources.reading.numerals import spelt
from bagstudy.sources.table_source import read_table
from bagstudy.study import load, syntax
from bagstudy.study.formulas import quoted
from bagstudy.study.schema import DataStudy

_NOT_TEXT = re.compile(r"y|n|yes|no|on|off|true|false|null", re.IGNORECASE)  # to some readers of YAML


class Proposal(NamedTuple):
    text: str
    remarks: list[str]


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.guessed: list[str] = []

    def comment(self, words: str, indent: str = "  ") -> None:
        self.lines += textwrap.wrap(
            _one_line(words), 108, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# "
        )

    def key(self, key: str, value: str, reason: str, meaning: str) -> None:
        self.lines.append("")
        self.comment(meaning)
        if reason:
            self.comment(f"GUESS, because {reason}.")
            self.guessed.append(f"  {key}: {value}, because {reason}.")
        self.lines.append(f"  {key}: {value}")


def propose(table: Path, study: Path, dialect: Hints, response: str | None, exposure: str | None) -> Proposal:
    """`study` is where the file will stand. `response` and `exposure` are guessed unless they are given."""
    found = survey(table, dialect)
    columns, out = found.columns, _Writer()
    weight = guesses.named(columns, exposure, "--exposure") if exposure else None
    others = [column for column in columns if not weight or column is not weight.value]
    outcome = guesses.named(columns, response, "--response") if response else guesses.response(others)
    weight = weight or guesses.exposure(columns, outcome.value)
    out.comment(
        f"A study of a table with {found.rows:,} rows. bagstudy cannot know what its columns mean. Check "
        "each line that is marked GUESS, and the list of features, before you run this file.",
        indent="",
    )
    out.lines += [f"title: {_text(f'Does bagging help on {table.name}?')}", "data:"]
    out.lines.append(f"  path: {_text(_path(table, study))}")
    reading = {"sheet": found.sheet, "decimal": dialect.decimal}
    reading["encoding"] = dialect.encoding if dialect.encoding != Hints().encoding else None
    out.lines += [f"  {key}: {_text(value)}" for key, value in reading.items() if value]
    _write_model(out, outcome, weight)
    if found.missing:
        reason = "it stands far from all other values, in every column that has it"
        out.key("missing", str(found.missing), reason, "A number that means that a value is missing.")

    rest = [c for c in columns if c is not outcome.value and not (weight and c is weight.value)]
    left_out = {
        c.name: why for c in rest if (why := exclusions.unfit(c) or exclusions.leak(c, outcome.value))
    }
    _write_features(out, [c for c in rest if c.name not in left_out], left_out | found.unusable)
    _write_validation(out, [c for c in rest if c.name in left_out], left_out, rest)
    text = "\n".join(out.lines) + "\n"

    used = len(rest) - len(left_out)
    remarks = [f"The table has {found.rows:,} rows, and the study uses {used:,} of its columns as features."]
    remarks += ["These lines of the file are guesses. Please check them:", *out.guessed] * bool(out.guessed)
    if left_out := left_out | found.unusable:
        remarks += [
            "These columns are left out:",
            *(f"  {_text(n)}, because {why}." for n, why in left_out.items()),
        ]
    if not weight and guesses.family(outcome.value, False).value in ("poisson", "tweedie"):
        remarks.append(
            "No column was taken for the exposure. If the rows cover unlike lengths of time, name that "
            "column as exposure in the file, and remove it from the features."
        )
    for column in (c for c in rest if c.is_amount and c.is_named(guesses.TARIFF) and c.name not in left_out):
        remarks.append(
            f"If {_text(column.name)} holds your current prediction of the response, remove it from the "
            f"features and compare it: rivals: {{tariff: {{column: {_text(column.name)}}}}}"
        )
    if outcome.reason:
        remarks.append("For another response, delete the file and repeat the command with --response COLUMN.")
    return Proposal(text, remarks + _obstacle(text, table))


def _write_model(out: _Writer, outcome: Guess[SurveyedColumn], weight: Guess[SurveyedColumn] | None) -> None:
    out.key(
        "response",
        _text(outcome.value.name),
        outcome.reason,
        f"The column to predict. {_holds(outcome.value)}",
    )
    meaning = "The exposure, such as the years insured. The models predict the response for each unit of it."
    if weight:
        out.key("exposure", _text(weight.value.name), weight.reason, f"{meaning} {_holds(weight.value)}")
    else:
        out.lines.append("")
        out.comment(f"{meaning} No column was taken for one.")
        out.comment("exposure: COLUMN")
    family = guesses.family(outcome.value, bool(weight))
    out.key(
        "family",
        *family,
        "The kind of response: poisson for counts, gamma for costs above 0, tweedie for costs that are "
        "often 0, binomial for two values, categorical for more classes, and normal for any other number.",
    )
    if family.value == "tweedie":
        out.key(
            "power",
            "1.5",
            "it is a usual choice for the cost of claims",
            "Between 1 (poisson) and 2 (gamma).",
        )
    if condition := guesses.where(outcome.value, weight.value if weight else None):
        out.key("where", _text(condition.value), condition.reason, "Only the rows that meet this are used.")


def _write_features(out: _Writer, used: list[SurveyedColumn], left_out: dict[str, str]) -> None:
    out.lines.append("")
    out.comment(
        "The columns to predict from. Delete any that is known only after the response, since it would make "
        "every model look better than it is."
    )
    out.lines.append("  features:")
    out.lines += [f"    - {_text(column.name)} # {_one_line(_holds(column))}" for column in used]
    if left_out:
        out.comment(
            'These columns are left out. To use one, delete the "# " at the start of its line.', "    "
        )
        out.lines += [
            f"    # - {_text(name)} # Left out, because {_one_line(why)}." for name, why in left_out.items()
        ]
    meaning = "Features whose values are codes, although they look like numbers. Text is always a category."
    if codes := [_text(column.name) for column in used if exclusions.is_category(column)]:
        out.key("categorical", f"[{', '.join(codes)}]", "the names or the spelling suggest codes", meaning)
    else:
        out.lines.append("")
        out.comment(meaning)
        out.comment("categorical: [COLUMN]")


def _write_validation(
    out: _Writer, unused: list[SurveyedColumn], reasons: dict[str, str], rest: list[SurveyedColumn]
) -> None:
    meaning = "Rows that agree in this column, such as the years of one policy, are held out together."
    repeated = [
        column
        for column in unused
        if reasons[column.name] == exclusions.IDENTIFIER
        and not column.values.has_nulls()
        and 20 <= len(column.distinct) < len(column.values)
    ]
    out.lines += ["", "validation:", "  folds: 5 # Each part of the rows is predicted from the other four."]
    if repeated:
        group = max(repeated, key=lambda column: len(column.distinct))
        out.key(
            "group", _text(group.name), "it looks like an identifier, and some of its values repeat", meaning
        )
    else:
        out.lines.append("")
        out.comment(meaning)
        out.comment("group: COLUMN")
    for column in rest:
        if reasons.get(column.name) == exclusions.DATE or (column.is_whole and column.is_named("^year$")):
            out.lines.append("")
            out.comment("With this line, later periods would be predicted from earlier ones.")
            if not (column.is_number or column.distinct.str.contains(r"^\d{4}").all()):
                out.comment(
                    "These dates do not start with the year, so first convert them under data.columns:"
                )
                out.comment(f"period: STRPTIME({quoted(column.name)}, '%d/%m/%Y')")
                out.lines.append("  # time: period")
                break
            out.lines.append(f"  # time: {_text(column.name)}")
            break


def _obstacle(text: str, table: Path) -> list[str]:
    """What a run of the file would stop at."""
    try:
        study = load.validate(syntax.parse(text.encode()))
        assert isinstance(study, DataStudy)
        read_table(study.data, study.validation, study.rate_columns, table)
    except StudyError as error:
        return [f"As the file stands, a run would stop with this message:\n  {error}"]
    return []


def _holds(column: SurveyedColumn) -> str:
    values, missing = column.distinct, column.values.null_count()
    gaps = f", and is missing in {missing:,} row{'s' * (missing > 1)}" * bool(missing)
    if column.is_number and len(values) > 2:
        return f"It holds {'whole ' * column.is_whole}numbers from {values[0]:.7g} to {values[-1]:.7g}{gaps}."
    some = " and ".join(repr(value[:30]) for value in spelt(values.head(2)))
    return f"It holds {f'{len(values):,} values, such as ' * (len(values) > 2)}{some or 'nothing'}{gaps}."


def _path(table: Path, study: Path) -> str:
    path = str(table) if table.is_absolute() else os.path.relpath(table.absolute(), study.parent.resolve())
    return str(table.absolute()) if path.startswith("~") else path  # that would mean a home folder


def _text(value: str) -> str:
    """As YAML that every reader takes for this very text."""
    if re.fullmatch(r"[A-Za-z_][\w./]*", value) and not _NOT_TEXT.fullmatch(value):
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=math.inf).strip()


def _one_line(words: str) -> str:
    return "".join(c if c.isprintable() else " " for c in words)
