"""Sentences about simulated studies and learners. Each is true whatever the results."""

from collections.abc import Container
from typing import Any

from bagstudy.learners.comparators import ColumnRival
from bagstudy.learners.learner import Learner
from bagstudy.learners.named_estimator import NamedEstimator
from bagstudy.learners.trees import Tree
from bagstudy.measures.case import Case
from bagstudy.measures.effects import Effect
from bagstudy.measures.estimate import Change
from bagstudy.measures.models import Model
from bagstudy.report import wording
from bagstudy.study.schema import nested_estimator
from bagstudy.tree_settings import Settings


def verdict(effect: Effect) -> str:
    if effect.is_idle:
        return (
            "helps, but a constant does as well"
            if not effect.against_constant.sign
            else "helps, but a constant does better"
        )
    return {-1: "helps", 0: "no clear effect", 1: "harms"}[effect.change.sign]


def tally(all_effects: list[Effect]) -> str:
    """A bag that does not clearly beat the constant model is never said to help without that."""
    total, idle = len(all_effects), sum(effect.is_idle for effect in all_effects)
    if total == 1:
        word = verdict(all_effects[0])
        return {"harms": "Bagging does harm.", "no clear effect": "No clear gain from bagging."}.get(
            word, f"Bagging {word}."
        )
    helped = [-effect.relative.value for effect in all_effects if effect.change.sign < 0]
    share = (
        f"{len(helped) or 'none'} of the {total}"
        if len(helped) < total
        else "both"
        if total == 2
        else f"all {total}"
    )
    text = f"Bagging clearly lowers the excess error in {share} settings"
    if helped:
        text += ", by " + " to ".join(
            dict.fromkeys(wording.percent(end) for end in (min(helped), max(helped)))
        )
    if harmed := sum(effect.change.sign > 0 for effect in all_effects):
        text += f", and clearly raises it in {harmed}"
    if idle:
        where = "Even so," if idle == len(helped) else f"But in {idle} of those where it helps,"
        beaten = all(effect.against_constant.sign > 0 for effect in all_effects if effect.is_idle)
        text += (
            f". {where} {'a constant is clearly better' if beaten else 'it does not clearly beat a constant'}"
        )
    return f"{text}."


def versus_single(case: Case, model: Model, measure: str) -> str:
    return wording.change(
        Change.between(case.get(model, measure), case.get(case.single(model.learner), measure))
    )


def floored(cases: list[Case]) -> list[str]:
    """The learners that predicted zero or less, where the deviance would be infinite."""
    found = (model for case in cases for model, measure in case.measures if measure == "share_floored")
    return list(dict.fromkeys(model.learner or model.kind for model in found))


def describe(learner: Learner, swept: Container[str] = ()) -> str:
    """A learner's settings, other than the defaults and the swept ones."""
    if isinstance(learner, NamedEstimator):
        return _call(learner.path, learner.params, swept)
    assert isinstance(learner, Tree)
    if learner.settings.max_depth == 0:
        return "a tree without any split, and so a constant"
    limits = [
        _setting(key, value, words)
        for key, words in _SETTINGS.items()
        if (value := getattr(learner.settings, key)) != getattr(Settings, key) and key not in swept
    ]
    return f"a tree with {wording.listed(limits)}" if limits else "a tree" if swept else "an unpruned tree"


def _call(path: str, params: dict[str, Any], swept: Container[str]) -> str:
    """An estimator as Python would write it."""

    def written(value: Any) -> str:
        if named := nested_estimator(value):
            return _call(named[0].rpartition(".")[2], named[1], swept)
        return f"[{', '.join(map(written, value))}]" if isinstance(value, list) else repr(value)

    given = (f"{name}={written(value)}" for name, value in params.items() if name not in swept)
    return f"{path}({', '.join(given)})"


def _setting(key: str, value: object, words: str) -> str:
    if value == "cv":
        return "pruning by cross-validation"
    if key == "max_features" and isinstance(value, float):
        return words.format("all" if value == 1 else wording.percent(value))
    return words.format(value)


_SETTINGS = {
    "max_depth": "a depth of at most {}",
    "max_leaf_nodes": "at most {:,} leaves",
    "min_samples_split": "at least {:,} rows in any group that it splits",
    "min_samples_leaf": "at least {:,} rows in a leaf",
    "cp": "pruning at cp = {:g}",
    "max_features": "a choice among {} of the features at each split",
    "shrink": "shrink = {:g}",
    "balance": "no balancing",
}


def describe_rival(rival: Learner) -> str:
    if isinstance(rival, ColumnRival):
        return f"“{rival.name}” is the rate in the table's column “{rival.column}”."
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
