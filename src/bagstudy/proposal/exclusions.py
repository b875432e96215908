"""Which columns should not be features: those that tell rows apart, and those that give the response away."""

import polars as pl

from bagstudy.proposal.survey import FEW_LEVELS, SurveyedColumn

CLAIM = r"claim|\b(clms?|accidents?|loss(es)?)\b"
AMOUNT = r"amount|cost|\b(amt|paid|payments?|incurred|severity|reserves?|price)\b"
EARLIER = r"\b(prior|prev(ious)?|past|last|hist(ory)?|free|bonus|discount|ncd|ago|since)\b"
IDENTIFIER = "it looks like an identifier"
DATE = "it holds dates"
_ID = (
    r"\b(id|uuid|guid|key|index|row|rownames?|ref|reference|serial|unnamed)\b|^(no|nr)$"
    r"|^(pol(icy)?|cust(omer)?|client|contract|account|member|person|record|user) ?(id|no|nr|num|number)?$"
)
_CODE = r"\b(zone?|region|area|district|state|make|brand|type|code|category|occupation|id)\b"
_PARTS = ["train", "training", "learn", "test", "testing", "valid", "validation", "holdout"]
_DATE = r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](\d\d?|[A-Za-z]{3})[-/.](\d\d){1,2})([ T].*)?$"
_BINS = 20
_NEARLY_ALL = 0.95  # of the variance of the response's ranks


def unfit(column: SurveyedColumn) -> str:
    """Why the column is no feature, whatever the response. Empty if it may be one."""
    values, count, rows = column.distinct, len(column.distinct), column.values.count()
    if column.fault or count < 2:
        return column.fault or ("it has only one value" if count else "it is empty")
    is_text, is_few = not column.is_number, count <= min(FEW_LEVELS, rows / 5)
    if is_text and not is_few and values.str.contains(_DATE).all():
        return DATE
    if (is_text and values.str.to_lowercase().is_in(_PARTS).all()) or (
        count <= 20 and column.is_named("^fold$")
    ):
        return "it parts the rows for training and testing"
    if (is_text or column.is_whole) and not is_few:
        if column.is_named(_ID) or _is_serial(column) or (is_text and count > max(20, rows / 2)):
            return IDENTIFIER
        if column.is_named(r"\b(zip|post(al)?) ?code\b|\bzip\b") or (
            is_text and count > min(rows / 20, 1000)
        ):
            return f"it is a code with {count:,} values, which trees can learn by heart"
    return ""


def _is_serial(column: SurveyedColumn) -> bool:
    """Whole numbers that differ from row to row, and are in order, or close together, or all equally long."""
    values, rows = column.distinct, column.values.count()
    if not column.is_number or rows < 20:
        return False
    in_order, spans = column.values.drop_nulls().is_sorted(), values[-1] - values[0]
    is_long = values[0] >= 1e5 and len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}") > 6
    if len(values) < 0.98 * rows:  # the rows of one policy follow each other
        return in_order and len(values) >= max(50, rows / 20) and (is_long or spans < len(values))
    return in_order or spans <= 2 * rows or is_long


def is_category(column: SurveyedColumn) -> bool:
    """Whether it must be declared one, because it looks like numbers."""
    return column.is_code or (
        column.is_whole and 2 < len(column.distinct) <= FEW_LEVELS and column.is_named(_CODE)
    )


def leak(column: SurveyedColumn, response: SurveyedColumn) -> str:
    """Why the column may be known only once the response is. Empty if nothing suggests that."""
    both = pl.DataFrame({"x": column.values, "y": response.values}).drop_nulls("y")
    usual = response.distinct if len(response.distinct) == 2 else [0] * response.is_amount
    for value in usual:
        there, elsewhere = both.filter(pl.col("y") == value)["x"], both.filter(pl.col("y") != value)["x"]
        if len(there) >= 20 and len(elsewhere) >= 3:
            commonest, count = there.value_counts(sort=True).row(0)
            if count >= 0.995 * len(there) and elsewhere.eq_missing(commonest).sum() <= 0.7 * len(elsewhere):
                shown = f"{value:g}" if response.is_number else repr(value)
                return f"it hardly varies where the response is {shown}, so it may give the response away"
    if _explained(both, column) >= _NEARLY_ALL:
        return "it alone all but fixes the response, so it may be computed from it"
    is_insurance = (
        response.is_named(CLAIM)
        or response.is_named(AMOUNT)
        or (response.is_amount and response.share(0) > 0.5)
    )
    speaks_of_claims = column.is_named(CLAIM) or column.is_named(r"\b(paid|incurred|severity|reserves?)\b")
    if is_insurance and speaks_of_claims and not column.is_named(EARLIER):
        return "its name suggests that it is known only after a claim"
    if column.is_named(r"\b(pred|predicted|prediction|fitted|residual)$|^(pred|predicted|fitted)\b"):
        return "its name suggests a model's output, which may have been fitted to these rows"
    return ""


def _explained(both: pl.DataFrame, column: SurveyedColumn) -> float:
    """The share of the variance of the response's ranks that the column's levels or bins explain."""
    x, y = pl.col("x"), pl.col("y").rank()
    bins = x.rank() * _BINS // (pl.len() + 1) if column.is_number and len(column.distinct) > _BINS else x
    ranked = both.select(bins.alias("bin"), y)
    freedom = len(ranked) - ranked["bin"].n_unique()
    within = ((pl.col("y") - pl.col("y").mean().over("bin")) ** 2).sum() / max(freedom, 1)
    share = ranked.select(1 - within / pl.col("y").var()).item()
    return share if freedom >= 10 and share is not None else 0.0
