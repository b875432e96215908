"""Which figures a study gets."""

from collections.abc import Iterator

from bagstudy.charts import documents, errors, fits, portfolio
from bagstudy.charts.figure import Figure
from bagstudy.charts.names import figure_name
from bagstudy.measures.bootstrap import Bootstrap
from bagstudy.measures.case import Case
from bagstudy.measures.theory import Theory

MOST_PANELS = 12  # beyond these, a large study's results are in its tables only
MOST_DETAILED = 3


def of_run(
    studies: dict[str, list[Case]], parts: set[str], theory: tuple[Theory, Bootstrap] | None
) -> Iterator[Figure]:
    simulated = {name: cases for name, cases in studies.items() if cases[0].job.problem.simulated}
    if simulated and (parts or len(studies) > 1):
        yield documents.headline(simulated)
    if theory and "detra_example" in parts:
        yield documents.bootstrap_share(theory[1])
        yield documents.bootstrap_distribution(theory[1])
    if theory and parts & {"illustration", "stumps", "friedman_hall"}:
        yield documents.functional_effects(theory[0])
        yield documents.functional_rates(theory[0])


def of_study(study: str, part: str | None, cases: list[Case]) -> Iterator[Figure]:
    if not cases[0].job.problem.simulated:
        return portfolio.figures(study, cases[0])
    return _BY_PART[part](study, cases)


def _own_study(study: str, cases: list[Case]) -> Iterator[Figure]:
    first = cases[0]
    yield errors.error_by_trees(study, cases, MOST_PANELS)
    if len(first.jobs) > 1:
        yield errors.error_by_learner(study, cases[:MOST_PANELS])
    if len(first.job.resamples) > 1:
        pairs = [(case, job) for case in cases for job in case.jobs]
        for case, job in pairs[:MOST_PANELS]:
            yield errors.error_by_resample(study, case, job)
    if first.job.matched and first.job.trees > 1:
        yield fits.agreement(study, cases[:MOST_PANELS])
    yield fits.explorer(study, first)
    for case in cases[:MOST_DETAILED]:
        place = (case.scenario, case.train_size)
        yield errors.error_parts(figure_name(study, "errors", *place), case)
        yield fits.pointwise(figure_name(study, "pointwise", *place), case)
        if first.job.trees > 1:
            yield errors.variance_parts(figure_name(study, "variance", *place), case, fits.rho_panel(case))


def _detra_example(study: str, cases: list[Case]) -> Iterator[Figure]:
    case = cases[0]
    yield errors.error_parts(figure_name(study, "errors"), case, "The note's (2.16) and section 2.2.")
    source = "The note's (3.5), (3.9) and (3.15), on the squared scale."
    yield errors.variance_parts(figure_name(study, "variance"), case, fits.rho_panel(case), source)
    yield documents.figure_3_1(study, case)
    yield errors.error_by_learner(study, [case], "The note's claim about the best single tree, by depth.")
    yield fits.smoothing(figure_name(study, "fit"), case, "The smoothing of the note's chapter 4.")
    yield fits.explorer(study, case)


def _learner_comparison(study: str, cases: list[Case]) -> Iterator[Figure]:
    yield errors.error_by_learner(
        study, cases, "The remark on procedures of high variance in the note's chapter 4."
    )


def _illustration(study: str, cases: list[Case]) -> Iterator[Figure]:
    case, source = cases[0], "The slides' illustration."
    yield fits.one_sample(study, case, source)
    yield fits.more_samples(study, case, source)
    yield fits.pointwise(figure_name(study, "pointwise"), case, source)
    yield errors.error_parts(
        figure_name(study, "errors"), case, "The note's (2.14), on the slides' illustration."
    )
    yield errors.error_by_trees(study, [case], 1)


def _stumps(study: str, cases: list[Case]) -> Iterator[Figure]:
    for number, case in enumerate(cases, start=1):
        yield errors.error_by_resample(
            study, case, case.job, True, f"The slides' stump experiment, scenario {number}."
        )
    if cases[0].job.matched:
        yield fits.both_ways(
            study, cases[-1], "What the slides' conclusion says of individual training samples."
        )
        yield fits.agreement(study, cases, by_alpha=True)
    yield fits.explorer(study, cases[-1])


def _friedman_hall(study: str, cases: list[Case]) -> Iterator[Figure]:
    scenarios = list(dict.fromkeys(case.scenario for case in cases))
    for case in sorted(cases, key=lambda case: case.train_size):
        source = f"The slides' Friedman and Hall experiment, scenario {scenarios.index(case.scenario) + 1}."
        yield errors.error_by_resample(study, case, case.job, source=source)


_BY_PART = {
    None: _own_study,
    "detra_example": _detra_example,
    "learner_comparison": _learner_comparison,
    "illustration": _illustration,
    "stumps": _stumps,
    "friedman_hall": _friedman_hall,
}
