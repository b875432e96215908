"""The two kinds of comparison between measured quantities."""

from bagstudy.documents.claims.verdicts import MARGIN, Comparison
from bagstudy.measures.estimate import Estimate

_WORDS = {"mean_squared_error": "squared error", "deviance_bias": "bias in deviance"}


def words(measure: str) -> str:
    return _WORDS.get(measure, measure.replace("_", " "))


def above(label: str, high: Estimate, low: Estimate, scale: Estimate) -> Comparison:
    """`high` should exceed `low`."""
    return Comparison(label, high - low, scale=abs(scale.value))


def equal(label: str, one: Estimate, other: Estimate, share: float = MARGIN) -> Comparison:
    """The margin is a share of `other`, so it is never wide beside what it compares."""
    return small(label, one - other, other, share)


def small(label: str, difference: Estimate, beside: Estimate, share: float = MARGIN) -> Comparison:
    return Comparison(label, difference, share * abs(beside.value), abs(beside.value))
