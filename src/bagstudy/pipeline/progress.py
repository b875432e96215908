"""What a run says about itself."""

from collections.abc import Hashable, Iterable
from typing import Any

from bagstudy.pipeline.batch_files import Batch
from bagstudy.pipeline.plan import Plan
from bagstudy.pipeline.time_left import Work

# First guesses, for the time left. The run corrects them as its jobs finish.
_START = 0.15  # seconds of any job
_SHARES = {"simulate": 0.1, "fit_single": 0.1, "fit_bootstrap": 0.6, "aggregate": 0.2, "score": 0.2}
_REFITS = {"summarise_data": 0.5, "fit_model": 0.3}  # as shares of the slowest learner's work
_SECONDS = {"compile_kernels": 0.6, "summarise": 0.6, "theory": 2, "draw": 2.5, "render": 0.6}


def announcement(plan: Plan) -> str:
    fits = {
        name: sum(
            study.units[job] * c.members for job, c in study.costs.items() if not c.job.learner.is_rival
        )
        for name, study in plan.studies.items()
    }
    lines = [
        f"This run needs {sum(fits.values()):,} trees and other models. Any fitted before are used again."
    ]
    for name, study in plan.studies.items():
        units = f"{study.source.units:,} {study.source.unit}{'s' * (study.source.units > 1)}"
        source = "simulation" if study.source.has_truth else "table"
        lines.append(
            f"  {name}: {fits[name]:,} models in {units} of the {source}, with the seed {study.seed}."
        )
    for path in plan.kept_figures():
        lines.append(
            f"{path} is not as bagstudy wrote it. It is kept, and no figure is saved under its name."
        )
    return "\n".join(lines)


def batch_label(plan: Plan, batch: Batch) -> str:
    (job, units), *others = plan.pieces(batch)
    study, spec = plan.owner[job], plan.spec(batch)
    what = ", ".join(filter(None, [study.rows[spec.rows].label, spec.job.learner.name]))
    if others:
        return f"{study.name} ({what}; and {len(others)} more setting{'s' * (len(others) > 1)})"
    return f"{study.name} ({what}; {study.source.unit}s {units.start + 1} to {units.stop})"


def expected(plan: Plan, jobs: Iterable[Any]) -> dict[Hashable, Work]:
    """The work of each of Snakemake's jobs, by its number."""
    return {job.jobid: _work(plan, job.rule.name, job.wildcards_dict) for job in jobs}


def _work(plan: Plan, rule: str, wildcards: dict[str, str]) -> Work:
    if rule in _SHARES:
        batch = Batch.named(wildcards["job"], wildcards["batch"])
        job, study = plan.spec(batch).job, plan.owner[plan.pieces(batch)[0].job]
        share = _SHARES[rule] if job.bagging.resamples else 1 if rule == "fit_single" else 0.05
        seconds = sum(plan.cost(key).seconds_of(units) for key, units in plan.pieces(batch))
        kind = rule, study.name, bool(job.learner.compiled) or job.learner.name
        return Work(rule, kind, _START + share * seconds)
    if rule in _REFITS:
        costs = plan.studies[wildcards["study"]].costs.values()
        folds = plan.studies[wildcards["study"]].source.units
        slowest = max(cost.seconds for cost in costs if not cost.job.learner.is_rival)
        return Work(rule, rule, 1 + _REFITS[rule] * slowest * folds)
    return Work(rule, rule, _SECONDS.get(rule, _START))
