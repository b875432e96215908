"""The one rule behind every verdict."""

import math
from typing import Literal, NamedTuple

from bagstudy.bagging import Resample
from bagstudy.measures.estimate import Estimate

# Two quantities are equal within these shares of their own size.
ERROR_MARGIN = 0.05  # a model's excess error, measured in two ways or with and without bagging
MARGIN = 0.10  # anything else about trees

Kind = Literal["direction", "equality", "sometimes"]
ClaimVerdict = Literal["reproduced", "contradicted", "inconclusive"]


class Comparison(NamedTuple):
    """A measured difference. In a claim of direction, or of "sometimes", a positive one supports it."""

    label: str
    difference: Estimate
    margin: float = math.nan  # for equality
    scale: float = math.nan  # the quantity of which readers get the difference as a share
    reason: str = ""  # what the evidence says about a failure here
    step: bool = False  # one step along a curve: it can sink the claim, but need not be clear on its own
    at: tuple[Resample, ...] = ()  # where figures mark its failure


class Check(NamedTuple):
    """One claim in one case."""

    id: str
    case: str
    kind: Kind
    comparisons: list[Comparison]
    figure: str
    note: str = ""
    extension: bool = False  # a case of our own, beyond what the document asserts
    scale: str = ""  # what its comparisons' scales are, in words
    unit: str = "Difference"  # or, if they have none, what their differences are
    reading: str = ""  # for a claim that is judged in more than one way
    wrong: tuple[Comparison, ...] = ()  # for equality: the same comparison of a deliberately wrong pair


def outcome(kind: Kind, comparison: Comparison, count: int) -> ClaimVerdict:
    """`count` is the number of comparisons in the whole claim; their intervals hold together at 95%."""
    low, high = comparison.difference.interval(count)
    if kind == "equality":
        inside = -comparison.margin <= low and high <= comparison.margin
        outside = low > comparison.margin or high < -comparison.margin
    else:
        inside, outside = low > 0, high < 0
    return "reproduced" if inside else "contradicted" if outside else "inconclusive"


def combined(kind: Kind, outcomes: list[ClaimVerdict]) -> ClaimVerdict:
    """One clear case carries a claim of "sometimes"; one clear failure sinks any other."""
    one, every = ("reproduced", "contradicted") if kind == "sometimes" else ("contradicted", "reproduced")
    if one in outcomes:
        return one
    return every if set(outcomes) == {every} else "inconclusive"  # type: ignore[return-value]


def rejected(check: Check, count: int) -> Comparison | None:
    """What shows that this check of equality can fail."""
    return next((c for c in check.wrong if outcome("equality", c, count) == "contradicted"), None)


def verdict(check: Check, count: int) -> ClaimVerdict:
    """A check of equality that would pass a wrong pair has shown nothing."""
    found = _as_measured(check, count)
    is_toothless = check.kind == "equality" and not rejected(check, count)
    return "inconclusive" if found == "reproduced" and is_toothless else found


def _as_measured(check: Check, count: int) -> ClaimVerdict:
    return combined(check.kind, [found for _, found in _weighed(check, count)])


def _weighed(check: Check, count: int) -> list[tuple[Comparison, ClaimVerdict]]:
    outcomes = [(comparison, outcome(check.kind, comparison, count)) for comparison in check.comparisons]
    return [(c, found) for c, found in outcomes if not c.step or found == "contradicted"]


def decisive(check: Check, count: int) -> Comparison:
    """The comparison that the verdict rests on: the strongest for "sometimes", and otherwise the weakest."""

    def support(comparison: Comparison) -> float:
        value, se = comparison.difference.value, comparison.difference.se
        if check.kind == "equality":
            return -max(map(abs, comparison.difference.interval(count))) / (comparison.margin or math.nan)
        return value / se if se else math.copysign(math.inf, value)

    overall = _as_measured(check, count)
    deciding = [c for c, found in _weighed(check, count) if found == overall]
    ranked = [comparison for comparison in deciding if not math.isnan(support(comparison))] or deciding
    return (max if check.kind == "sometimes" else min)(ranked, key=support)
