"""Which figures each part of the documents gets, and which the whole run."""

from collections.abc import Iterator

from bagstudy.documents.bootstrap import Bootstrap
from bagstudy.documents.claims import checklist
from bagstudy.documents.claims.ledger import ledger
from bagstudy.documents.figures import (
    detra_figures,
    endless_figures,
    reason_figures,
    slides_figures,
    theory_figures,
)
from bagstudy.documents.headline import SettingGroups
from bagstudy.documents.parts import documents_of
from bagstudy.documents.settings import Parts, firsts, largest_on_noise
from bagstudy.documents.theory import Theory
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.overview import overview_of

BY_PART = {
    "detra_example": detra_figures.detra_example,
    "learner_comparison": detra_figures.learner_comparison,
    "illustration": slides_figures.illustration,
    "stumps": slides_figures.stumps,
    "friedman_hall": slides_figures.friedman_hall,
}
_GROUPS = ("Trees, where there is a signal", "Trees on pure noise", "A learner that is steady already")


def of_run(parts: Parts, functionals: Theory, bootstrap: Bootstrap) -> Iterator[Figure]:
    yield overview_of(
        {
            title: [(setting.short_name, setting.case, setting.learner.name) for setting in group]
            for title, group in zip(_GROUPS, SettingGroups.of(parts), strict=True)
        }
    )
    if "detra_example" in parts:
        yield theory_figures.bootstrap_share(bootstrap)
        yield theory_figures.bootstrap_distribution(bootstrap)
    if "slides" in documents_of(parts):
        yield theory_figures.functional_effects(functionals)
        yield theory_figures.functional_rates(functionals)
    claims = ledger(checklist.checks(parts, functionals, bootstrap))
    yield from (reason_figures.reason(claim) for claim in claims.values() if claim.needs_reason)
    if "S9" in claims:
        yield endless_figures.variances(firsts(parts, "stumps", "friedman_hall"), claims["S9"])
    if "S11" in claims:
        yield endless_figures.growing_bag(largest_on_noise(parts)[0])
