"""Which column to predict, per unit of which other, and under which family. Each guess has a reason."""

from typing import Generic, NamedTuple, TypeVar

import polars as pl

from bagstudy.errors import StudyError, suggest
from bagstudy.proposal import exclusions
from bagstudy.proposal.exclusions import AMOUNT, CLAIM, EARLIER
from bagstudy.proposal.survey import SurveyedColumn
from bagstudy.sources.reading import headers
from bagstudy.study import limits
from bagstudy.study.formulas import quoted

T = TypeVar("T")

_NUMBER_OF = r"\b(n|nb|nr|num|number|count|cnt)\b|^(n|nb|num)claims?$|claim(s|nb|count)\b"
_TARGET = r"^(y|target|response|outcome|label|class)$|\b(target|lapsed?|churn(ed)?|default(ed)?|fraud)\b"
_EXPOSURE = (
    r"\bexpo(sure)?s?\b|^(duration|insured|years|days|(policy|vehicle|car|person|earned) ?(years|days))$"
    r"|\b(years?|days|months|time) ((on|at) risk|insured|in force|of cover)$"
)
TARIFF = r"\b(tariff|premium|(current|technical) rate)\b"


class Guess(NamedTuple, Generic[T]):
    value: T
    reason: str  # empty if the user gave the value


def named(columns: list[SurveyedColumn], name: str, option: str) -> Guess[SurveyedColumn]:
    for column in sorted(columns, key=lambda column: column.name != name):
        if headers.fold(column.name) == headers.fold(name):
            return Guess(column, "")
    raise StudyError(
        f"{option}: the table has no column {name!r}. {suggest(name, (c.name for c in columns))}"
    )


def response(columns: list[SurveyedColumn]) -> Guess[SurveyedColumn]:
    varying = [c for c in columns if exclusions.unfit(c) in ("", c.fault) and len(c.distinct) > 1]
    possible = [c for c in varying if c.is_number or len(c.distinct) <= limits.CLASSES]
    outcomes = [c for c in possible if not c.is_named(EARLIER) and not c.is_named(_EXPOSURE)]
    has_exposure = any(_is_exposure(column) for column in columns)
    for reason, found in {
        "its name is a usual one for what is predicted": [c for c in outcomes if c.is_named(_TARGET)],
        "its name and its values are those of a number of claims": [
            c for c in outcomes if _is_count(c) and c.is_named(CLAIM) and c.is_named(_NUMBER_OF)
        ],
        "it is mostly 0, like a number of claims": [
            c for c in outcomes[::-1] if has_exposure and _is_rare(c)
        ],
        "its name speaks of claims or of money": [
            c for pattern in (CLAIM, AMOUNT) for c in outcomes[::-1] if c.is_named(pattern)
        ],
        "it is merely the last column that could be one": outcomes[::-1] or possible[::-1],
    }.items():
        if found:
            return Guess(found[0], reason)
    raise StudyError("no column of the table varies like a response. Name one with --response.")


def exposure(columns: list[SurveyedColumn], outcome: SurveyedColumn) -> Guess[SurveyedColumn] | None:
    """Only for a response that adds up over time, as claims and their costs do."""
    is_claims = outcome.is_named(CLAIM) or outcome.is_named(AMOUNT) or _is_rare(outcome)
    if not (outcome.is_amount and outcome.distinct[0] == 0 and (is_claims or len(outcome.distinct) > 2)):
        return None
    others = [column for column in columns if column is not outcome and column.is_amount]
    for column in sorted(filter(_is_exposure, others), key=lambda column: not column.is_named("expo")):
        return Guess(column, "its name is a usual one for the time insured")
    for column in others if is_claims else []:
        if column.distinct[-1] <= 1.01 and len(column.distinct) > 10 and column.share(1) > 0.05:
            return Guess(column, "it is often 1 and otherwise less, like the part of a year that was insured")
    return None


def family(outcome: SurveyedColumn, has_exposure: bool) -> Guess[str]:
    if len(outcome.distinct) == 2 and not has_exposure:
        return Guess("binomial", "the response has two values")
    if not outcome.is_number:
        return Guess("categorical", f"the response is one of {len(outcome.distinct):,} classes")
    if outcome.is_amount:
        if _is_count(outcome) and (has_exposure or _is_rare(outcome) or outcome.is_named(CLAIM)):
            return Guess("poisson", "the response is a whole number from 0 up, like a count")
        if outcome.share(0) >= 0.2:
            return Guess(
                "tweedie", f"the response is an amount that is 0 in {outcome.share(0):.0%} of the rows"
            )
        if outcome.distinct[0] > 0 and (outcome.values.skew() or 0) > 1.5:
            return Guess("gamma", "the response is always above 0, with a long tail of large values")
    return Guess("normal", "the response is a number that does not look like a count or a cost")


def where(outcome: SurveyedColumn, weight: SurveyedColumn | None) -> Guess[str] | None:
    """The condition that leaves out the rows at which a run would stop."""
    if outcome.fault or (weight and weight.fault):
        return None  # the user has to mend those cells first
    conditions, faults = [], []
    if lacking := outcome.values.null_count():
        conditions.append(f"{quoted(outcome.name)} IS NOT NULL")
        faults.append(f"{_rows(lacking)} no response")
    if weight and outcome.is_number:
        is_empty = (weight.values == 0) & (outcome.values == 0)  # a run leaves these out by itself
        if lacking := int(((weight.values <= 0) & ~is_empty).fill_null(weight.values.is_null()).sum()):
            conditions.append(f"{quoted(weight.name)} > 0")
            faults.append(f"{_rows(lacking)} a response but no exposure")
    return Guess(" AND ".join(conditions), ", and ".join(faults)) if conditions else None


def _rows(count: int) -> str:
    return f"{count:,} rows have" if count > 1 else "1 row has"


def _is_exposure(column: SurveyedColumn) -> bool:
    return column.is_amount and column.is_named(_EXPOSURE)


def _is_count(column: SurveyedColumn) -> bool:
    """Amounts in whole units of money are seldom 1 or 2."""
    if not (column.is_amount and column.is_whole) or column.is_named(AMOUNT):
        return False
    positive: pl.Series = column.values.filter(column.values > 0)
    return column.share(0) < 0.02 or 5 * (positive <= 2).sum() > len(positive)


def _is_rare(column: SurveyedColumn) -> bool:
    return _is_count(column) and column.share(0) >= 0.5 and column.share(1) > column.share(2) > 0
