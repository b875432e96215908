"""All checks of a run, with their verdicts, as tables."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from bagstudy.documents.bootstrap import Bootstrap
from bagstudy.documents.claims import detra_claims, slides_claims, theory_claims, verdicts
from bagstudy.documents.claims.statements import STATEMENTS
from bagstudy.documents.claims.verdicts import Check, ClaimVerdict, Comparison
from bagstudy.documents.parts import documents_of
from bagstudy.documents.theory import Theory
from bagstudy.measures.case import SimulatedCase
from bagstudy.report import wording

Parts = dict[str, tuple[str, list[SimulatedCase]]]  # per part of the documents: its study's name and cases


class Ledger(NamedTuple):
    claims: pl.DataFrame  # a row per claim and case
    comparisons: pl.DataFrame  # all that those rows rest on


def checks(parts: Parts, effects: Theory, bootstrap: Bootstrap) -> Iterator[Check]:
    for part, (study, cases) in parts.items():
        if part == "detra_example":
            yield from detra_claims.example(study, cases[0])
            yield from detra_claims.share_held(bootstrap)
        elif part == "learner_comparison":
            yield from detra_claims.learners(study, cases[0])
        elif part == "illustration":
            yield from detra_claims.errors(study, cases[0])
            yield from slides_claims.illustration(study, cases[0])
        for case in cases:
            if part == "stumps":
                yield from slides_claims.stumps(study, case)
            elif part == "friedman_hall":
                yield from slides_claims.friedman_hall(
                    study, case, case.train_size == max(c.train_size for c in cases)
                )
    experiments = [parts[part] for part in ("stumps", "friedman_hall") if part in parts]
    yield from slides_claims.larger_resamples(
        [(study, case) for study, cases in experiments for case in cases]
    )
    if "slides" in documents_of(parts):
        yield from theory_claims.checks(effects)


def ledger(all_checks: list[Check]) -> Ledger:
    made = sorted(
        (check for check in all_checks if check.comparisons), key=lambda c: list(STATEMENTS).index(c.id)
    )
    counts = Counter(check.id for check in made for _ in check.comparisons)
    claims, comparisons = [], []
    for check in made:
        count = counts[check.id]
        verdict, decisive = verdicts.verdict(check, count), verdicts.decisive(check, count)
        row = (check.id, check.case, verdict, *_numbers(decisive, count))
        note = " ".join(filter(None, [_account(check, count, verdict, decisive), check.note]))
        claims.append(
            (
                *row,
                check.kind,
                len(check.comparisons),
                check.extension,
                *STATEMENTS[check.id],
                check.figure,
                note,
            )
        )
        comparisons += [
            (check.id, check.case, verdicts.outcome(check.kind, c, count), *_numbers(c, count))
            for c in check.comparisons
        ]
    columns = {"id": str, "case": str, "verdict": str, "estimate": float, "se": float}
    columns |= {"lower": float, "upper": float, "margin": float, "comparison": str}
    more = {
        "kind": str,
        "comparisons": int,
        "extension": bool,
        "claim": str,
        "source": str,
        "figure": str,
        "note": str,
    }
    return Ledger(
        pl.DataFrame(claims, columns | more, orient="row"), pl.DataFrame(comparisons, columns, orient="row")
    )


def _numbers(comparison: Comparison, count: int) -> tuple[float, float, float, float, float, str]:
    difference = comparison.difference
    return difference.value, difference.se, *difference.interval(count), comparison.margin, comparison.label


def _account(check: Check, count: int, verdict: ClaimVerdict, worst: Comparison) -> str:
    """Where a claim fails or stays open, by how much, and what the evidence says about why."""
    if verdict == "reproduced":
        return ""
    if math.isnan(worst.difference.se):
        return "This run is too small to measure it."
    tally = Counter(verdicts.outcome(check.kind, comparison, count) for comparison in check.comparisons)
    total = len(check.comparisons)
    if verdict == "inconclusive":
        room = "crosses the margin" if check.kind == "equality" else "holds zero"
        return (
            f"The interval {room}."
            if total == 1
            else f"The interval {room} in {tally[verdict]} of {total} comparisons."
        )
    text = (
        "It fails"
        if total == 1
        else (
            f"It fails in {tally[verdict]} of {total} comparisons and holds in {tally['reproduced']}; the "
            "one shown fails"
        )
    )
    if worst.single > 0:
        text += (
            f" by {wording.percent(abs(worst.difference.value) / worst.single)} of the single model's value"
        )
    return f"{text}: {worst.reason}." if worst.reason else f"{text}."
