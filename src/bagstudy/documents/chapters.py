"""What the templates of the documents' chapters are given."""

from collections.abc import Callable
from typing import Any, cast

from bagstudy.documents import headline, opening_picture
from bagstudy.documents.bootstrap import Bootstrap
from bagstudy.documents.claims import best_tree
from bagstudy.documents.claims.curves import ENDLESS
from bagstudy.documents.claims.ledger import Claim, Judged, overall
from bagstudy.documents.claims.verdicts import ERROR_MARGIN, MARGIN, Comparison
from bagstudy.documents.parts import documents_of
from bagstudy.documents.settings import Parts, firsts, largest_on_noise, settings, tuning_words
from bagstudy.documents.theory import FUNCTIONALS, MEASURES, Theory, exponent
from bagstudy.measures.estimate import Estimate
from bagstudy.report import resample_sizes, wording
from bagstudy.report.page import Chapter


def context(
    chapters: dict[str, Chapter], claims: dict[str, Claim], functionals: Theory, bootstrap: Bootstrap
) -> dict[str, Any]:
    """`chapters` holds the run's studies by the part that each reproduces."""
    parts = cast(Parts, {part: (chapter.name, chapter.cases) for part, chapter in chapters.items()})
    groups = headline.SettingGroups.of(parts)
    illustrated = [setting for setting in firsts(parts, "illustration") if len(setting.case.sample)]
    return {
        "documents": documents_of(parts),
        "parts": chapters,
        "settings_of": lambda part: list(settings(parts, part)),
        "first_of": lambda part: firsts(parts, part)[0],
        "on_noise": largest_on_noise(parts),
        "claims": claims,
        "lead": f"{headline.in_short(groups)} {tally(claims)}".strip(),
        "headline": (headline.with_signal(groups), headline.on_noise(groups)),
        "picture": opening_picture.picture(illustrated[0]) if illustrated else None,
        "functionals": functionals,
        "bootstrap": bootstrap,
        "margins": (ERROR_MARGIN, MARGIN),
        "endless": ENDLESS,
        "best_tree": best_tree,
        "sizes": resample_sizes,
        "tuning_words": tuning_words,
        "overall": overall,
        "measured": measured,
        "exponents": exponents,
    }


def exponents(series: Callable[[str, str], list[Estimate]]) -> str:
    fitted = [exponent(series(name, measure)).value for name in FUNCTIONALS for measure in MEASURES]
    return f"{wording.number(min(fitted))} to {wording.number(max(fitted))}"


def tally(claims: dict[str, Claim]) -> str:
    """Each claim counts once, over the cases that its authors meant."""
    kinds = [
        "either" if len({overall(cases) for cases in claim.readings.values()}) > 1 else claim.verdict
        for claim in claims.values()
    ]
    endings = {
        "reproduced": ("holds in every case", "hold in every case"),
        "either": ("stands or falls with the number of trees", "stand or fall with the number of trees"),
        "contradicted": ("fails in at least one case", "fail in at least one case"),
        "inconclusive": ("stays open in at least one case", "stay open in at least one case"),
    }
    counts = [f"{n} {ending[n > 1]}" for kind, ending in endings.items() if (n := kinds.count(kind))]
    return f"Of the {wording.counted(len(claims), 'claim')} checked, {wording.listed(counts)}."


def measured(case: Judged, comparison: Comparison) -> str:
    """A comparison in a sentence, with the interval that decides and any margin."""
    text = wording.percent if case.check.scale else wording.number
    value, low, high, margin = map(text, case.in_units(comparison))
    share = f" of {case.check.scale}" * bool(case.check.scale)
    within = f", and the margin is ±{margin}" * (case.check.kind == "equality")
    return f"{comparison.label}. That is {value}{share}. The interval runs from {low} to {high}{within}."
