"""What the templates of the documents' chapters are given."""

from collections.abc import Callable
from typing import Any

import polars as pl

from bagstudy.documents.bootstrap import Bootstrap
from bagstudy.documents.claims.verdicts import combined
from bagstudy.documents.parts import documents_of
from bagstudy.documents.theory import FUNCTIONALS, MEASURES, Theory, exponent
from bagstudy.measures.estimate import Estimate
from bagstudy.report import wording
from bagstudy.report.page import Chapter


def context(
    parts: dict[str, Chapter], ledger: pl.DataFrame, functionals: Theory, bootstrap: Bootstrap
) -> dict[str, Any]:
    """`parts` holds the run's studies by the part that each reproduces."""
    return {
        "documents": documents_of(parts),
        "parts": parts,
        "claims": grouped_claims(ledger),
        "functionals": functionals,
        "bootstrap": bootstrap,
        "exponents": exponents,
    }


def exponents(series: Callable[[str, str], list[Estimate]]) -> str:
    fitted = [exponent(series(name, measure)).value for name in FUNCTIONALS for measure in MEASURES]
    return f"{wording.number(min(fitted))} to {wording.number(max(fitted))}"


def grouped_claims(ledger: pl.DataFrame) -> dict[str, dict[str, Any]]:
    """Each claim with its rows, and the verdict over the cases that its authors meant."""
    claims = {}
    for rows in (part.to_dicts() for part in ledger.partition_by("id")):
        verdicts = [row["verdict"] for row in rows if not row["extension"]]
        counts = [
            f"{verdict} in {verdicts.count(verdict)}"
            for verdict in dict.fromkeys(sorted(verdicts, reverse=True))
        ]
        claims[rows[0]["id"]] = rows[0] | {
            "rows": [row | {"difference": Estimate.known(row["estimate"], row["se"])} for row in rows],
            "verdict": combined("direction", verdicts),
            "split": f"{wording.listed(counts)} of {len(verdicts)} cases" if len(counts) > 1 else "",
        }
    return claims
