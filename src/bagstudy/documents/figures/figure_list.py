"""Which figures each part of the documents gets."""

from collections.abc import Collection, Iterator

from bagstudy.documents.bootstrap import Bootstrap
from bagstudy.documents.figures import detra_figures, slides_figures, theory_figures
from bagstudy.documents.parts import documents_of
from bagstudy.documents.theory import Theory
from bagstudy.report.charts.figure import Figure

BY_PART = {
    "detra_example": detra_figures.detra_example,
    "learner_comparison": detra_figures.learner_comparison,
    "illustration": slides_figures.illustration,
    "stumps": slides_figures.stumps,
    "friedman_hall": slides_figures.friedman_hall,
}


def of_theory(parts: Collection[str], functionals: Theory, bootstrap: Bootstrap) -> Iterator[Figure]:
    if "detra_example" in parts:
        yield theory_figures.bootstrap_share(bootstrap)
        yield theory_figures.bootstrap_distribution(bootstrap)
    if "slides" in documents_of(parts):
        yield theory_figures.functional_effects(functionals)
        yield theory_figures.functional_rates(functionals)
