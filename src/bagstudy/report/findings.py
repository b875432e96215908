"""Sentences about simulated studies and learners. Each is true whatever the results."""

from bagstudy.learners.comparators import ColumnRival
from bagstudy.learners.learner import Learner
from bagstudy.learners.named_estimator import NamedEstimator
from bagstudy.learners.trees import Tree
from bagstudy.measures.case import Case
from bagstudy.measures.effects import Effect
from bagstudy.measures.estimate import Change
from bagstudy.measures.models import Model
from bagstudy.report import wording
from bagstudy.tree_settings import Settings

EFFECTS = {-1: "helps", 0: "no clear effect", 1: "harms"}


def tally(all_effects: list[Effect]) -> str:
    words, total = [EFFECTS[effect.change.sign] for effect in all_effects], len(all_effects)
    if total == 1:
        return {
            "helps": "Bagging helps.",
            "harms": "Bagging does harm.",
            "no clear effect": "No clear gain from bagging.",
        }[words[0]]
    helped = [-effect.relative.value for effect in all_effects if effect.change.sign < 0]
    share = "every one" if len(helped) == total else len(helped) or "none"
    text = f"Bagging clearly lowers the excess error in {share} of the {total} settings"
    if helped:
        text += ", by " + " to ".join(
            dict.fromkeys(wording.percent(end) for end in (min(helped), max(helped)))
        )
    if harmed := words.count("harms"):
        text += f", and clearly raises it in {harmed}"
    return f"{text}."


def versus_single(case: Case, model: Model, measure: str) -> str:
    return wording.change(
        Change.between(case.get(model, measure), case.get(case.single(model.learner), measure))
    )


def floored(cases: list[Case]) -> list[str]:
    """The learners that predicted zero or less, where the deviance would be infinite."""
    found = (model for case in cases for model, measure in case.measures if measure == "share_floored")
    return list(dict.fromkeys(model.learner or model.kind for model in found))


def describe(learner: Learner) -> str:
    """A learner's settings, other than the defaults."""
    if isinstance(learner, NamedEstimator):
        return f"{learner.path}({', '.join(f'{name}={value!r}' for name, value in learner.params.items())})"
    assert isinstance(learner, Tree)
    if learner.settings.max_depth == 0:
        return "a tree without any split, and so a constant"
    limits = [
        words.format(value)
        for key, words in _SETTINGS.items()
        if (value := getattr(learner.settings, key)) != getattr(Settings, key)
    ]
    return f"a tree with {wording.listed(limits)}" if limits else "an unpruned tree"


_SETTINGS = {
    "max_depth": "a depth of at most {}",
    "max_leaf_nodes": "at most {:,} leaves",
    "min_samples_split": "no split of fewer than {:,} rows",
    "min_samples_leaf": "at least {:,} rows in a leaf",
    "cp": "pruning at cp = {}",
    "shrink": "shrink = {:g}",
    "balance": "no balancing",
}


def describe_rival(rival: Learner) -> str:
    if isinstance(rival, ColumnRival):
        return f"“{rival.name}” is the rate in the table's column {rival.column}."
    return (
        f"“{rival.name}” is {describe(rival)}."
        if isinstance(rival, NamedEstimator)
        else _BUILT_IN[rival.name]
    )


_BUILT_IN = {
    "glm": (
        "The GLM, or generalised linear model, has one straight-line effect for each number and one effect "
        "for each level of a category."
    ),
    "gam": (
        "The spline GLM lets each number have a smooth curve as its effect, held back by a tuned penalty. "
        "Like the GLM, it has no interactions between features."
    ),
    "boosting": (
        "Gradient boosting adds small trees one after another, each correcting those before it, until rows "
        "that it has set aside show no further gain."
    ),
}
