"""Which claims are checked on which settings."""

from collections.abc import Iterator

from bagstudy.documents.bootstrap import Bootstrap
from bagstudy.documents.claims import detra_claims, slides_claims, theory_claims
from bagstudy.documents.claims.verdicts import Check
from bagstudy.documents.parts import documents_of
from bagstudy.documents.settings import Parts, firsts, largest_on_noise, settings
from bagstudy.documents.theory import Theory


def checks(parts: Parts, functionals: Theory, bootstrap: Bootstrap) -> Iterator[Check]:
    for example in firsts(parts, "detra_example")[:1]:
        yield from detra_claims.example(example)
        yield from detra_claims.share_held(bootstrap)
        yield from detra_claims.member_bias(example, example.figure("errors"), extension=False)
        for other in settings(parts):
            is_example = other.case is example.case and other.learner is example.learner
            if not (is_example or other.is_line or other.is_repeat):
                yield from detra_claims.member_bias(other, "", extension=True)
    for setting in settings(parts, "learner_comparison"):
        yield from detra_claims.unstable_learner(setting)
    for setting in firsts(parts, "illustration")[:1]:
        yield from detra_claims.errors(setting)
        yield from slides_claims.illustration(setting)
    if "slides" in documents_of(parts):
        yield from theory_claims.checks(functionals)
    for setting in firsts(parts, "stumps"):
        yield from slides_claims.stumps(setting)
    larger = firsts(parts, "friedman_hall")
    for setting in larger:
        yield from slides_claims.friedman_hall(setting)
    for setting in largest_on_noise(parts):
        yield from slides_claims.error_rises_again(setting)
    yield from theory_claims.tree_rates(larger)
    yield from slides_claims.larger_resamples(firsts(parts, "stumps", "friedman_hall"))
