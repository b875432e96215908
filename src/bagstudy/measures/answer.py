"""The answer of a study of a table: whether the bag beats the single model, and what beats the bag."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Literal, NamedTuple

from bagstudy.bagging import bag_sizes
from bagstudy.learners.learner import Learner
from bagstudy.learners.named_estimator import NamedEstimator
from bagstudy.learners.trees import Tree
from bagstudy.measures.case import TableCase
from bagstudy.measures.choices import Choice
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT, Measures, Model, rival

MARGINAL = 0.25  # a verdict is marginal if an interval's end is within this share of its half-width of zero
ENOUGH = 0.9  # of the whole bag's gain over the best single model


class Verdict(NamedTuple):
    word: Literal["helps", "unclear", "hurts"]
    is_marginal: bool
    difference: Estimate  # the bag's error less the single model's
    beats_constant: bool


def verdict(measures: Measures) -> Verdict:
    """On pure noise a bag beats a deep tree, so to help it must beat a constant too."""
    single, constant = (
        measures[CHOSEN_BAG, f"validation_error_vs_{m.kind}"] for m in (CHOSEN_SINGLE, CONSTANT)
    )

    def word(widening: float) -> Literal["helps", "unclear", "hurts"]:
        signs = [((each - each.value) * widening + each.value).sign() for each in (single, constant)]
        return "helps" if signs == [-1, -1] else "hurts" if signs[0] > 0 else "unclear"

    return Verdict(word(1), word(1 - MARGINAL) != word(1 + MARGINAL), single, constant.sign() < 0)


class Standing(NamedTuple):
    """One of the models that a user could take. Its errors include any allowance for choosing."""

    name: str  # as `answer.json` gives it
    model: Model
    error: Estimate
    gain: Estimate  # over the constant, as a share of the constant's error
    lead: Estimate  # over the bag, as a share of the constant's error
    allowance: float  # likewise

    @property
    def sign(self) -> int:
        """1 if it is clearly better than the bag, and −1 if it is clearly worse."""
        return self.lead.sign()


class Edge(NamedTuple):
    setting: str
    is_highest: bool


class Answer(NamedTuple):
    verdict: Verdict
    standings: list[Standing]  # the lowest error first
    enough: int | None  # the trees from which the bag keeps most of its gain, if it helps

    @property
    def best(self) -> Standing:
        return self.standings[0]

    @property
    def ahead(self) -> list[Standing]:
        """The rivals that clearly beat the bag."""
        return [each for each in self.standings if each.sign > 0 and each.model.kind in ("glm", "rival")]

    @property
    def beats_constant(self) -> bool:
        """Whether any model clearly does, allowing for how many have the chance."""
        return (
            any(each.gain.sign(len(self.standings) - 1) > 0 for each in self.standings)
            or self.verdict.beats_constant
        )

    @property
    def level_with_best(self) -> list[Standing]:
        """The other models that the best one does not clearly beat, but for a bag that any rival does."""
        beaten = {"constant", *["bag"] * bool(self.ahead)}
        return [
            each
            for each in self.standings[1:]
            if not (each.error - self.best.error).sign() and each.name not in beaten
        ]

    def of(self, name: str) -> Standing:
        return next(each for each in self.standings if each.name == name)


def answer(case: TableCase) -> Answer:
    models = {"constant": CONSTANT, "single": CHOSEN_SINGLE, "bag": CHOSEN_BAG}
    models |= {learner.name: rival(learner.name) for learner in case.rivals}
    errors = {model: case.get(model, "validation_error") for model in models.values()}
    allowances = {name: choice.allowance for name, choice in case.choices.by_name.items()}
    errors |= {name: errors[name] + choice.correction for name, choice in case.choices.by_name.items()}
    scale = errors[CONSTANT].value or 1.0
    standings = [
        Standing(
            name,
            model,
            errors[model],
            (errors[CONSTANT] - errors[model]) / (errors[CONSTANT] if errors[CONSTANT].value else 1),
            (errors[CHOSEN_BAG] - errors[model]) / scale,
            allowances.get(model, 0) / scale,
        )
        for name, model in models.items()
    ]
    found = verdict(case.measures)
    # Where errors are equal but for rounding, the simpler model stays first.
    standings.sort(key=lambda each: -round(each.gain.value, 10))
    return Answer(found, standings, _enough(case) if found.word == "helps" else None)


def gain(case: TableCase, model: Model, endless: bool = False) -> Estimate:
    """A setting's gain over the constant, with the noise of its difference from the best single model."""
    measure = (
        "limit_validation_error"
        if endless and (model, "limit_validation_error") in case.measures
        else "validation_error"
    )
    constant, single = (case.get(other, "validation_error") for other in (CONSTANT, CHOSEN_SINGLE))
    return (single - case.get(model, measure) + (constant.value - single.value)) / (constant.value or 1.0)


def _enough(case: TableCase) -> int:
    sizes = bag_sizes((bag := case.choices.bag.model).trees or 1)
    gains = [-case.get(bag._replace(trees=size), "validation_error_vs_chosen_single").value for size in sizes]
    return min(
        (size for at, size in enumerate(sizes) if min(gains[at:]) >= ENOUGH * gains[-1]), default=sizes[-1]
    )


def edges(case: TableCase, choice: Choice) -> Iterator[Edge]:
    """The settings in which the chosen model has the lowest or the highest of several values tried."""
    learners = {learner.name: learner for learner in case.learners}
    grid = {model: _numbers(learners[str(model.learner)], model) for model in choice.tried}
    for setting, value in _numbers(learners[str(choice.model.learner)], choice.model).items():
        tried = {numbers[setting] for numbers in grid.values() if setting in numbers}
        if len(tried) > 1 and value in (min(tried), max(tried)) and (setting, value) not in _BOUNDS:
            yield Edge(setting, value == max(tried))


_BOUNDS = {
    ("min_samples_split", 2),
    ("min_samples_leaf", 1),
    ("cp", 0),
    ("max_depth", 1),
}  # nothing lies beyond


def _numbers(learner: Learner, model: Model) -> dict[str, float]:
    values = learner.params if isinstance(learner, NamedEstimator) else {}
    if isinstance(learner, Tree):
        values = {field.name: getattr(learner.settings, field.name) for field in fields(learner.settings)}
    numbers = {name: value for name, value in values.items() if type(value) in (int, float)}
    return numbers | ({"resample size": -model.resample.rounded()[2]} if model.resample else {})
