"""Whether a bag beats the best single tree, and from how many trees on."""

import math
from collections.abc import Iterator

from bagstudy.bagging import bag_sizes
from bagstudy.documents.claims.comparing import above
from bagstudy.documents.claims.verdicts import Check
from bagstudy.documents.settings import Setting, learner_words, tuning_words
from bagstudy.learners.learner import Learner
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.estimate import Change
from bagstudy.measures.models import Model
from bagstudy.report import wording


def candidates(case: SimulatedCase) -> list[Learner]:
    """Every learner that was fitted as a single tree, from the lowest error up."""
    return _ranked(case, [*case.learners, *case.unbagged])


def _ranked(case: SimulatedCase, learners: list[Learner]) -> list[Learner]:
    return sorted(learners, key=lambda learner: case.get(case.single(learner.name), "excess_error").value)


def contenders(first: Setting) -> list[Setting]:
    """The note's own bag, and that of the depth whose single tree is best."""
    best = _ranked(first.case, first.case.learners)[0]
    return [first, *[first._replace(learner=best)] * (best is not first.learner)]


def checks(first: Setting) -> Iterator[Check]:
    """“After enough trees” is true exactly if the endless bag is ahead.

    It must beat every single tree, so that picking the best of them needs no allowance of its own.
    """
    case, learners = first.case, candidates(first.case)
    singles = [case.single(learner.name) for learner in learners]
    errors = [case.get(single, "excess_error") for single in singles]
    for setting in contenders(first):
        endless = case.get(setting.member, "limit_excess_error")
        gains = [
            above(
                f"the excess error of the single tree with {tuning_words(learner)}, minus the endless bag's",
                error,
                endless,
                error,
            )
            for learner, error in zip(learners, errors, strict=True)
        ]
        note, figure = from_when(setting, singles), setting.figure("best_tree")
        yield Check("D12", setting.name, "direction", gains, figure, note, scale="that tree's excess error")


def from_when(setting: Setting, singles: list[Model]) -> str:
    """From which B on the bag stays ahead of all these single trees."""
    case, steps = setting.case, bag_sizes(setting.case.bagging.trees)
    errors = [case.get(single, "excess_error") for single in singles]
    gains = {
        trees: [error - case.get(setting.bag._replace(trees=trees), "excess_error") for error in errors]
        for trees in steps
    }
    later = {start: [gain for trees in steps if trees >= start for gain in gains[trees]] for start in steps}
    ahead = [start for start in steps if all(gain.value > 0 for gain in later[start])]
    clear = [start for start in steps if all(gain.sign(len(steps)) > 0 for gain in later[start])]
    bag = f"A bag of {learner_words(setting.learner)}"
    if clear:
        how = "and clearly so" if ahead == clear else f"and clearly from {clear[0]}"
        return f"{bag} is ahead from {ahead[0]} trees on, {how}."
    limit, lowest = case.get(setting.member, "limit_excess_error"), min(errors, key=lambda error: error.value)
    endless = f"Its endless bag's error is {wording.change(Change.between(limit, lowest))} that tree's."
    if ahead:
        return f"{bag} catches up at {ahead[0]} trees, but is not yet clearly ahead. {endless}"
    text = f"{bag} is not ahead with {steps[-1]} trees. {endless}"
    if not limit.value < lowest.value:
        return text
    # A bag of B has the endless bag's error, plus 1 / B of what a member has above that.
    needed = math.ceil(((case.get(setting.member, "excess_error") - limit) / (lowest - limit)).value)
    return f"{text} By extrapolation it needs about {needed:,} trees."
