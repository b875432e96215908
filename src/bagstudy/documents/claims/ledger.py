"""All checks of a run with their verdicts, claim by claim."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from bagstudy.documents.claims import verdicts
from bagstudy.documents.claims.statements import STATEMENTS
from bagstudy.documents.claims.verdicts import Check, ClaimVerdict, Comparison
from bagstudy.report import wording


class Judged(NamedTuple):
    check: Check
    together: int  # how many intervals must hold together with this case's

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [self.check.case, self.check.reading]))

    @property
    def verdict(self) -> ClaimVerdict:
        return verdicts.verdict(self.check, self.together)

    @property
    def decisive(self) -> Comparison:
        return verdicts.decisive(self.check, self.together)

    @property
    def rejected(self) -> Comparison | None:
        return verdicts.rejected(self.check, self.together)

    @property
    def is_measured(self) -> bool:
        return math.isfinite(sum(self.in_units(self.decisive)[:3]))

    def outcome(self, comparison: Comparison) -> ClaimVerdict:
        return verdicts.outcome(self.check.kind, comparison, self.together)

    def in_units(self, comparison: Comparison) -> tuple[float, ...]:
        """The difference, the ends of its interval and the margin, as shares of the scale if it has one."""
        difference, scale = comparison.difference, comparison.scale if self.check.scale else 1
        values = difference.value, *difference.interval(self.together), comparison.margin
        return tuple(value / scale if scale > 0 else math.nan for value in values)

    @property
    def note(self) -> str:
        return " ".join(filter(None, [self._account(), self._closeness(), self.check.note]))

    def _account(self) -> str:
        """Where a claim fails or stays open, and what the evidence says about why."""
        if self.verdict == "reproduced":
            return ""
        if math.isnan(self.decisive.difference.se):
            return "This run is too small to measure it."
        if self.outcome(self.decisive) == "reproduced":
            return "The check did not reject its deliberately wrong pair, so it shows nothing."
        tally, total = Counter(map(self.outcome, self.check.comparisons)), len(self.check.comparisons)
        if self.verdict == "inconclusive":
            if self.check.kind != "equality":
                return "The interval holds zero."
            if self.decisive.difference.sign(self.together):
                return "The difference is clear, and so near the margin that its interval crosses it."
            return "The interval crosses the margin."
        failures = f"It fails in {tally['contradicted']} of {total} comparisons." if total > 1 else ""
        return f"{failures} {self.decisive.reason}".strip()

    def _closeness(self) -> str:
        """Equal within a margin is not the same as identical."""
        if self.check.kind != "equality" or not self.check.scale:
            return ""
        if not (clear := [c for c in self.check.comparisons if c.scale and c.difference.sign(self.together)]):
            return ""
        widest = max(clear, key=lambda c: abs(c.difference.value) / c.scale)
        return (
            f"The two are {'close but ' * (self.verdict != 'contradicted')}measurably different. The largest "
            f"clear gap is {wording.percent(abs(self.in_units(widest)[0]))}, for {widest.label}."
        )


class Claim(NamedTuple):
    id: str
    topic: str
    statement: str
    source: str
    cases: list[Judged]

    @property
    def own(self) -> list[Judged]:
        """The cases that its authors meant. Our extensions do not enter its verdict."""
        return [case for case in self.cases if not case.check.extension]

    @property
    def extensions(self) -> list[Judged]:
        return [case for case in self.cases if case.check.extension]

    @property
    def readings(self) -> dict[str, list[Judged]]:
        names = dict.fromkeys(case.check.reading for case in self.own)
        return {name: [case for case in self.own if case.check.reading == name] for name in names}

    @property
    def verdict(self) -> ClaimVerdict:
        return overall(self.own)

    @property
    def needs_reason(self) -> bool:
        """Whether a measured case fails or stays open, which a figure then explains."""
        return any(case.verdict != "reproduced" and case.is_measured for case in self.cases)

    @property
    def figure(self) -> str:
        """Of that reason."""
        return f"claims-{self.id.lower()}"


def overall(cases: list[Judged]) -> ClaimVerdict:
    return verdicts.combined("direction", [case.verdict for case in cases])


def ledger(checks: Iterable[Check]) -> dict[str, Claim]:
    """Extensions are counted apart, so that adding one never changes a verdict on a document."""
    made = sorted((check for check in checks if check.comparisons), key=lambda check: check.extension)
    counts = Counter((check.id, check.extension) for check in made for _ in check.comparisons)
    claims = (
        Claim(id_, *said, [Judged(check, counts[id_, check.extension]) for check in made if check.id == id_])
        for id_, said in STATEMENTS.items()
    )
    return {claim.id: claim for claim in claims if claim.cases}
