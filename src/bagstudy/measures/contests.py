"""Which model has the lowest error in a simulated case, and how a sweep orders cases and learners."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.effects import Effect
from bagstudy.measures.models import CONSTANT, Model
from bagstudy.study.sweeps import Swept

TRAIN_SIZE = "train size"  # is swept like a key of the scenario


def contest(case: SimulatedCase) -> list[Effect]:
    """The model with the lowest excess error against each of the others, the nearest first.

    The intervals allow for all that were tried.
    """
    bags = [case.bag(each.name, resample) for each in case.learners for resample in case.bagging.resamples]
    singles = [case.single(learner.name) for learner in (*case.learners, *case.unbagged)]
    winner, *others = sorted([CONSTANT, *singles, *bags], key=lambda model: _rounded(case, model))
    return [Effect(case, winner, other, len(others)) for other in others]


def _rounded(case: SimulatedCase, model: Model) -> float:
    """Where errors are equal but for rounding, the simpler model stays first."""
    return float(f"{case.get(model, 'excess_error').value:.9g}")


class Sweep(NamedTuple):
    """Cases, or learners in one case, that differ in the value of one key alone."""

    key: str
    rest: Swept  # the scenario or learner, with the values of its other keys
    cases: dict[str, SimulatedCase]  # by the key's value
    learners: dict[str, str] | None = None  # likewise, if the key is a learner's


def of_scenarios(cases: list[SimulatedCase]) -> list[Sweep]:
    """Train sizes count as a sweep if there are three or more."""
    found: dict[tuple[str, str], Sweep] = {}
    has_sizes = len({case.train_size for case in cases}) > 1
    for case in cases:
        base, values = Swept.of(case.scenario)
        name = Swept(base, values | ({TRAIN_SIZE: str(case.train_size)} if has_sizes else {}))
        for key, value in name.values.items():
            rest = name.without(key)
            found.setdefault((key, str(rest)), Sweep(key, rest, {})).cases[value] = case
    sweeps = [each for each in found.values() if len(each.cases) > 1 + (each.key == TRAIN_SIZE)]
    return sorted(sweeps, key=lambda each: each.key == TRAIN_SIZE)


def of_learners(case: SimulatedCase) -> Iterator[Sweep]:
    found: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for learner in (*case.learners, *case.unbagged):
        for key, value in (name := Swept.of(learner.name)).values.items():
            found[key, str(name.without(key))][value] = learner.name
    for (key, rest), learners in found.items():
        if len(learners) > 1:
            yield Sweep(key, Swept.of(rest), dict.fromkeys(learners, case), learners)
