"""What a run says about itself."""

from bagstudy.pipeline import layout
from bagstudy.pipeline.plan import Plan


def announcement(plan: Plan) -> str:
    fits = sum(study.fits for study in plan.studies.values())
    lines = [f"bagstudy: {fits:,} trees and other models to fit, less any already fitted"]
    for study in plan.studies.values():
        units = f"{study.units:,} {study.unit}{'s' if study.units > 1 else ''}"
        lines.append(f"  {study.name}: {study.fits:,} in {units}, seed {study.seed}")
    return "\n".join(lines)


def batch_label(plan: Plan, job: str, batch: str) -> str:
    study, units = plan.owner[job], layout.batch_units(batch)
    problem, learner, *_ = plan.cost(job).job
    what = f"{problem.scenario}, n = {problem.train_size:,}, {learner}" if problem.simulated else learner
    return f"{study.name} ({what}; {study.unit}s {units.start + 1} to {units.stop})"
