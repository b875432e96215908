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
    return "stumps" if depth == 1 else f"trees of {wording.listed(limits or ['unlimited depth'])}"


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


def unit(case: TableCase) -> str:
    data = case.source.data
    if case.event:
        return f"share with {data.response} = {case.event}"
    return f"{data.response} per {data.exposure}" if data.exposure else data.response


def mean(case: TableCase) -> str:
    return unit(case) if case.event or case.source.data.exposure else f"mean {unit(case)}"


def shading(case: TableCase) -> str:
    return f"Grey columns show how the {'exposure is' if case.source.has_exposure else 'rows are'} spread."


def join(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
