"""What a run says about itself."""

from bagstudy.pipeline import layout
from bagstudy.pipeline.plan import Plan


def announcement(plan: Plan) -> str:
    fits = {
        name: sum(
            study.units[job] * c.members for job, c in study.costs.items() if not c.job.learner.is_rival
        )
        for name, study in plan.studies.items()
    }
    lines = [f"bagstudy: {sum(fits.values()):,} trees and other models to fit, less any already fitted"]
    for name, study in plan.studies.items():
        units = f"{study.source.units:,} {study.source.unit}{'s' * (study.source.units > 1)}"
        lines.append(f"  {name}: {fits[name]:,} in {units}, seed {study.seed}")
    for path in plan.kept_figures():
        lines.append(
            f"{path} is not as bagstudy wrote it. It is kept, and no figure is saved under its name."
        )
    return "\n".join(lines)


def batch_label(plan: Plan, job: str, batch: str) -> str:
    study, units = plan.owner[job], layout.batch_range(batch)
    spec = study.fits[job]
    what = ", ".join(filter(None, [study.rows[spec.rows].label, spec.job.learner.name]))
    return f"{study.name} ({what}; {study.source.unit}s {units.start + 1} to {units.stop})"
