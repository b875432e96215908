"""The parts of captions that state a figure's settings."""

from bagstudy import wording
from bagstudy.job import Job
from bagstudy.measures.case import Case

BANDS = "Bands and bars span ±2 standard errors."


def learner(job: Job) -> str:
    if not job.is_tree:
        return job.settings["estimator"].rpartition(".")[2]
    depth, leaves = job.settings["max_depth"], job.settings["max_leaf_nodes"]
    limits = [f"depth {depth}"] * bool(depth) + [f"{leaves} leaves"] * bool(leaves)
    return (
        "stumps"
        if depth == 1
        else f"trees of {wording.listed(limits)}"
        if limits
        else "trees of unlimited depth"
    )


def place(case: Case) -> str:
    return f"{case.scenario}, n = {case.train_size:,}"


def settings(case: Case, job: Job | None = None, one_resample: bool = True) -> str:
    job = job or case.job
    bag = f"bags of {job.trees}" + (f", drawing {job.featured}" if one_resample else "")
    return f"Scenario {place(case)}; {learner(job)}; {bag}; {case.replicates:,} replicates."


def held(case: Case) -> str:
    values = [
        f"{name} = {wording.number(v) if isinstance(v, float) else v}"
        for name, v in case.facts["held"].items()
    ]
    if len(values) > 4:
        return "The other features are held at their medians."
    return f"Held fixed: {', '.join(values)}." if values else ""


def unit(case: Case) -> str:
    data = case.job.problem.settings["data"]
    return f"{data['response']} per {data['exposure']}" if "exposure" in data else data["response"]


def join(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
