"""The settings of the documents' studies, with the names that readers see."""

from collections.abc import Iterator
from typing import NamedTuple

from bagstudy.learners.learner import Learner
from bagstudy.learners.named_estimator import NamedEstimator
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import Model
from bagstudy.report import wording
from bagstudy.report.charts.names import figure_name

Parts = dict[str, tuple[str, list[SimulatedCase]]]  # per part of the documents: its study's name and cases

_SCENARIOS = {
    "claims": "motor claims",
    "no_signal": "pure noise",
    "constant": "pure noise",
    "step": "a step",
    "piecewise": "a piecewise constant function",
    "linear": "a linear function",
}


class Setting(NamedTuple):
    """One learner on one scenario at one size."""

    study: str
    case: SimulatedCase
    learner: Learner

    @classmethod
    def first(cls, study: str, case: SimulatedCase) -> "Setting":
        return cls(study, case, case.learner)

    @property
    def scenario(self) -> str:
        return _SCENARIOS.get(self.case.scenario, self.case.scenario)

    @property
    def name(self) -> str:
        """Such as "Stumps on a step, 800 rows"."""
        return f"{learner_title(self.learner)} on {self.scenario}, {self.case.train_size:,} rows"

    @property
    def short_name(self) -> str:
        """For the margin of a chart, such as "Depth 5, motor claims, 100,000 rows"."""
        learner = wording.capitalised(learner_words(self.learner).removeprefix("trees of "))
        scenario = self.scenario.removeprefix("a ").removesuffix(" function")
        return f"{learner}, {scenario}, {self.case.train_size:,}\u00a0rows"

    @property
    def is_line(self) -> bool:
        return _module(self.learner) == "sklearn.linear_model"

    @property
    def is_repeat(self) -> bool:
        """scikit-learn's tree only repeats ours, as a check on it."""
        return _module(self.learner) == "sklearn.tree" and self.learner is not self.case.learner

    @property
    def single(self) -> Model:
        return self.case.single(self.learner.name)

    @property
    def member(self) -> Model:
        return self.case.member(self.learner.name)

    @property
    def bag(self) -> Model:
        return self.case.bag(self.learner.name)

    def get(self, model: Model, measure: str, half: int | None = None) -> Estimate:
        return self.case.get(model, measure, half)

    def figure(self, kind: str) -> str:
        place = (self.case.scenario, self.case.train_size) if kind == "resamples" else ()
        return figure_name(self.study, kind, *place)


def settings(parts: Parts, *wanted: str) -> Iterator[Setting]:
    """Of these parts, or else of all."""
    for part in wanted or parts:
        study, cases = parts.get(part, ("", []))
        for case in cases:
            learners = sorted(case.learners, key=lambda learner: learner.name)
            yield from (Setting(study, case, learner) for learner in learners)


def firsts(parts: Parts, *wanted: str) -> list[Setting]:
    """Only each case's first learner, which is the document's own."""
    return [setting for setting in settings(parts, *wanted) if setting.learner is setting.case.learner]


def largest_on_noise(parts: Parts) -> list[Setting]:
    """The setting of which the slides remark that the error increases, if the run has it."""
    on_noise = [setting for setting in firsts(parts, "friedman_hall") if not setting.case.has_signal]
    return sorted(on_noise, key=lambda setting: setting.case.train_size)[-1:]


def _module(learner: Learner) -> str:
    return learner.path.rpartition(".")[0] if isinstance(learner, NamedEstimator) else ""


def learner_words(learner: Learner) -> str:
    if not (tree := learner.compiled):
        known = {"sklearn.linear_model": "straight lines", "sklearn.tree": "scikit-learn's trees"}
        return known.get(_module(learner), learner.name)
    if tree.max_depth == 1:
        return "stumps"
    if tree.max_leaf_nodes:
        return f"trees of {tree.max_leaf_nodes} leaves"
    return f"trees of depth {tree.max_depth}" if tree.max_depth else "trees"


def learner_title(learner: Learner) -> str:
    words = learner_words(learner)
    return words if words.startswith("scikit") else wording.capitalised(words)


def tuning_words(learner: Learner, short: bool = False) -> str:
    """What sets apart the candidates for the best single tree."""
    if not (tree := learner.compiled):
        return learner.name
    depth, leaf = f"depth {tree.max_depth}" if tree.max_depth else "any depth", f"{tree.min_samples_leaf:,}"
    cp = "cp by cross-validation" if tree.cp == "cv" else f"cp = {tree.cp:.12f}".rstrip("0")
    if short:
        return ", ".join([depth, f"leaves ≥ {leaf}", *[cp] * bool(tree.cp)])
    return wording.listed([depth, f"leaves of {leaf} rows or more", *[f"pruning at {cp}"] * bool(tree.cp)])
