"""The answer of a data study, in plain sentences."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from statistics import median_high
from typing import Any

from bagstudy.measures.answer import answer
from bagstudy.measures.case import TableCase
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT, GLM, Model
from bagstudy.report import wording


def headline(case: TableCase) -> str:
    found = answer(case)
    if found.helps:
        return "Bagging helps on this table."
    if found.against_constant.sign >= 0:
        return "No clear gain: the best bag does not clearly beat a constant."
    if found.against_single.sign > 0:
        return "No clear gain: the best bag is worse than the best single model."
    return "No clear gain from bagging on this table."


def sizes(case: TableCase) -> Iterator[str]:
    found = answer(case)
    difference, low, high = (
        wording.number(v, 2, smallest=-8) for v in (found.difference.value, *found.difference.interval())
    )
    yield (
        f"On held-out rows, the best bag's {case.family.loss_name} is {wording.change(found.against_single)} "
        f"the best single model's: a difference of {difference}, with a 95% interval from {low} to {high}."
    )
    if found.helps and found.added:
        yield f"That adds {wording.percent(found.added)} to what the single model gains over a constant."
    yield (
        f"The bag's error is {wording.change(found.against_glm)} the GLM's, and "
        f"{wording.change(found.against_constant)} a constant's."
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


def choices(case: TableCase) -> Iterator[tuple[str, str]]:
    picks = case.choices
    single, folds = _usual(pick.single for pick in picks)
    yield (
        "Best single model",
        f"{single.learner}{folds}" + ", the only learner tried" * (len(case.learners) == 1),
    )
    if len(case.learners) > 1:
        yield "Best learner to bag", "".join(_usual(pick.bag.learner for pick in picks))
    resample, folds = _usual(pick.bag.resample for pick in picks)
    yield (
        "Best resample",
        f"{resample}"
        + (folds if len(case.bagging.resamples) > 1 else ", the only one tried; matched_g tries more"),
    )
    counts = [pick.enough for pick in picks if pick.enough]
    if answer(case).helps and counts:
        spread = f" (from {min(counts)} to {max(counts)} across folds)" * (len(set(counts)) > 1)
        enough = f"{median_high(counts)}{spread}, to keep nine tenths of what {case.bagging.trees} gain"
    else:
        gain = "gain in the inner split" if answer(case).helps else "clear gain"
        enough = f"no number up to {case.bagging.trees} shows a {gain}"
    yield "Trees that are enough", enough


def models(case: TableCase) -> list[tuple[str, Model]]:
    """The rows of the table of errors."""
    rows = [
        ("Constant", CONSTANT),
        ("GLM", GLM),
        ("Best single model", CHOSEN_SINGLE),
        ("Best bag", CHOSEN_BAG),
    ]
    for learner in case.learners:
        rows += [(f"{learner.name}, single", case.single(learner.name))]
        rows += [
            (f"{learner.name}, bagged at {resample}", case.bag(learner.name, resample))
            for resample in case.bagging.resamples
        ]
    return rows
