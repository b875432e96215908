"""The answer of a data study, in plain sentences."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from statistics import median_high
from typing import Any

from bagstudy import wording
from bagstudy.measures.case import Case
from bagstudy.measures.estimate import CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT, GLM, Estimate, Model


def _error(case: Case, model: Model) -> Estimate:
    return case.get(model, "validation_error")


def _beats(case: Case, model: Model, other: Model) -> bool:
    return wording.side(_error(case, model) - _error(case, other)) < 0


def helps(case: Case) -> bool:
    return _beats(case, CHOSEN_BAG, CHOSEN_SINGLE) and _beats(case, CHOSEN_BAG, CONSTANT)


def headline(case: Case) -> str:
    if helps(case):
        return "Bagging helps on this table."
    if not _beats(case, CHOSEN_BAG, CONSTANT):
        return "No clear gain: the best bag does not clearly beat a constant."
    if _beats(case, CHOSEN_SINGLE, CHOSEN_BAG):
        return "No clear gain: the best bag is worse than the best single model."
    return "No clear gain from bagging on this table."


def sizes(case: Case) -> Iterator[str]:
    bag, single, constant = (_error(case, model) for model in (CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT))
    difference = wording.number((bag - single).value, 2, smallest=-8)
    low, high = (wording.number(end, 2, smallest=-8) for end in (bag - single).interval())
    yield (
        f"On held-out rows, the best bag's {wording.LOSSES[case.family]} is {wording.change(bag, single)} "
        "the best "
        f"single model's: a difference of {difference}, with a 95% interval "
        f"from {low} to {high}."
    )
    if helps(case) and _beats(case, CHOSEN_SINGLE, CONSTANT):
        share = (single.value - bag.value) / (constant.value - single.value)
        yield f"That adds {wording.percent(share)} to what the single model gains over a constant."
    yield (
        f"The bag's error is {wording.change(bag, _error(case, GLM))} the GLM's, and "
        f"{wording.change(bag, constant)} a constant's."
    )


def _usual(picks: Iterable[Hashable]) -> tuple[Any, str]:
    """The most frequent pick, and in how many folds it was made."""
    counts = Counter(picks)
    pick, count = counts.most_common(1)[0]
    total = counts.total()
    return (
        pick,
        "" if total == 1 else " (in every fold)" if count == total else f" (in {count} of {total} folds)",
    )


def choices(case: Case) -> Iterator[tuple[str, str]]:
    picks = case.facts["choices"]
    single, folds = _usual(pick.single for pick in picks)
    yield "Best single model", f"{single.learner}{folds}" + ", the only learner tried" * (len(case.jobs) == 1)
    if len(case.jobs) > 1:
        yield "Best learner to bag", "".join(_usual(pick.bag.learner for pick in picks))
    way, folds = _usual(pick.bag.resample for pick in picks)
    yield (
        "Best resample",
        f"{way}" + (folds if len(case.job.resamples) > 1 else ", the only one tried; matched_g tries more"),
    )
    counts = [pick.enough for pick in picks if pick.enough]
    if helps(case) and counts:
        spread = f" (from {min(counts)} to {max(counts)} across folds)" * (len(set(counts)) > 1)
        enough = f"{median_high(counts)}{spread}, to keep nine tenths of what {case.job.trees} gain"
    else:
        gain = "gain in the inner split" if helps(case) else "clear gain"
        enough = f"no number up to {case.job.trees} shows a {gain}"
    yield "Trees that are enough", enough


def models(case: Case) -> list[tuple[str, Model]]:
    """The rows of the table of errors."""
    rows = [
        ("Constant", CONSTANT),
        ("GLM", GLM),
        ("Best single model", CHOSEN_SINGLE),
        ("Best bag", CHOSEN_BAG),
    ]
    for job in case.jobs:
        rows += [(f"{job.learner}, single", case.single(job.learner))]
        rows += [(f"{job.learner}, bagged at {way}", case.bag(job.learner, way)) for way in job.resamples]
    return rows
