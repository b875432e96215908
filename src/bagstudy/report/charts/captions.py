"""The parts of captions that state a figure's settings."""

from bagstudy.learners.learner import Learner
from bagstudy.learners.named_estimator import NamedEstimator
from bagstudy.learners.trees import Tree
from bagstudy.measures.case import Case, SimulatedCase, TableCase
from bagstudy.report import wording

BANDS = "Bands and bars span ±2 standard errors."


def in_short(learner: Learner) -> str:
    if isinstance(learner, NamedEstimator):
        return learner.path.rpartition(".")[2]
    assert isinstance(learner, Tree)
    depth, leaves = learner.settings.max_depth, learner.settings.max_leaf_nodes
    limits = [f"depth {depth}"] * bool(depth) + [f"{leaves} leaves"] * bool(leaves)
    return (
        "stumps"
        if depth == 1
        else f"trees of {wording.listed(limits)}"
        if limits
        else f"“{learner.name}” trees"
    )


def place(case: Case) -> str:
    return f"{case.scenario}, n = {case.train_size:,}"


def settings(case: Case, learner: Learner | None = None, one_resample: bool = True) -> str:
    bag = f"bags of {case.bagging.trees}" + (f", drawing {case.bagging.featured}" if one_resample else "")
    return (
        f"Scenario {place(case)}; {in_short(learner or case.learner)}; {bag}; {case.replicates:,} replicates."
    )


def held(case: SimulatedCase) -> str:
    values = [f"{name} = {wording.number(v) if isinstance(v, float) else v}" for name, v in case.held.items()]
    if len(values) > 4:
        return "The other features are held at their medians."
    return f"Held fixed: {', '.join(values)}." if values else ""


def mean(case: TableCase) -> str:
    """What a group of rows has on average, as the title of an axis."""
    data = case.source.data
    if case.family.has_classes:
        return "Share in the most frequent class"
    if case.event:
        return f"Share with {data.response} = {case.event}"
    return f"{data.response} per unit of {data.exposure}" if data.exposure else f"Mean {data.response}"


def shading(case: TableCase) -> str:
    spread = (
        f"the exposure, “{case.source.data.exposure}”, is" if case.source.has_exposure else "the rows are"
    )
    return f"Grey columns show how {spread} spread."


def join(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
