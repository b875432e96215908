"""Comparisons between two models of one case."""

from bagstudy import wording
from bagstudy.claims.rule import MARGIN, Comparison
from bagstudy.measures.case import Case
from bagstudy.measures.estimate import Estimate, Model

_WORDS = {"excess_error": "error", "mean_squared_error": "squared error"}


def words(measure: str) -> str:
    return _WORDS.get(measure, measure.replace("_", " "))


def case_name(study: str, case: Case, loss: str | None = None) -> str:
    return f"{study}, {case.scenario}, n = {case.train_size:,}, {loss or wording.LOSSES[case.family]}"


def above(case: Case, measure: str, high: Model, low: Model, label: str) -> Comparison:
    """`high` should exceed `low`."""
    single = case.get(case.single(low.learner), measure).value
    return Comparison(
        f"{words(measure)}: {label}",
        case.get(high, measure) - case.get(low, measure),
        single=single,
    )


def nil(
    case: Case, measure: str, difference: Estimate, label: str, reason: str = "", learner: str | None = None
) -> Comparison:
    """`difference` should vanish: beside the single model's error for errors, and its variance otherwise."""
    single = case.get(case.single(learner), measure if measure.endswith("error") else "variance").value
    return Comparison(f"{words(measure)}: {label}", difference, MARGIN * single, single, reason)
