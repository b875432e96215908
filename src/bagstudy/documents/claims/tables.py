"""The ledger as the two tables that users get."""

import polars as pl

from bagstudy.documents.claims.ledger import Claim, Judged
from bagstudy.documents.claims.verdicts import Comparison

_COLUMNS = {"id": str, "case": str, "verdict": str, "estimate": float, "se": float}
_COLUMNS |= {"lower": float, "upper": float, "margin": float, "comparison": str}
_MORE = {"kind": str, "comparisons": int, "extension": bool}
_MORE |= {"claim": str, "source": str, "figure": str, "note": str}
_OF_WRONG_PAIRS = {True: "rejected", False: "not rejected"}


def claims(ledger: dict[str, Claim]) -> pl.DataFrame:
    """A row for each claim and case."""
    rows = [
        (
            *_row(case, case.decisive, case.verdict),
            *(case.check.kind, len(case.check.comparisons), case.check.extension),
            *(claim.statement, claim.source, case.check.figure or None, case.note),
        )
        for claim in ledger.values()
        for case in claim.cases
    ]
    return pl.DataFrame(rows, _COLUMNS | _MORE, orient="row")


def comparisons(ledger: dict[str, Claim]) -> pl.DataFrame:
    """All that those rows rest on, and the deliberately wrong pairs."""
    rows = []
    for case in (case for claim in ledger.values() for case in claim.cases):
        rows += [_row(case, each, case.outcome(each)) for each in case.check.comparisons]
        for each in case.check.wrong:
            rows.append(_row(case, each, _OF_WRONG_PAIRS[case.outcome(each) == "contradicted"]))
    return pl.DataFrame(rows, _COLUMNS, orient="row")


def _row(case: Judged, comparison: Comparison, verdict: str) -> tuple[object, ...]:
    difference = comparison.difference
    numbers = difference.value, difference.se, *difference.interval(case.together), comparison.margin
    return case.check.id, case.name, verdict, *numbers, comparison.label
