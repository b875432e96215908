"""Comparisons between two models of one case."""

from bagstudy.documents.claims.verdicts import MARGIN, Comparison
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import Model

_WORDS = {"excess_error": "error", "mean_squared_error": "squared error"}


def words(measure: str) -> str:
    return _WORDS.get(measure, measure.replace("_", " "))


def case_name(study: str, case: SimulatedCase, loss: str | None = None) -> str:
    return f"{study}, {case.scenario}, n = {case.train_size:,}, {loss or case.family.loss_name}"


def above(case: SimulatedCase, measure: str, high: Model, low: Model, label: str) -> Comparison:
    """`high` should exceed `low`."""
    single = case.get(case.single(low.learner), measure).value
    return Comparison(
        f"{words(measure)}: {label}",
        case.get(high, measure) - case.get(low, measure),
        single=single,
    )


def nil(
    case: SimulatedCase,
    measure: str,
    difference: Estimate,
    label: str,
    reason: str = "",
    learner: str | None = None,
) -> Comparison:
    """`difference` should vanish: beside the single model's error for errors, and its variance otherwise."""
    single = case.get(case.single(learner), measure if measure.endswith("error") else "variance").value
    return Comparison(f"{words(measure)}: {label}", difference, MARGIN * single, single, reason)
