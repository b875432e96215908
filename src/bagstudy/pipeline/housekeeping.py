"""What happens in the work folder before the first job and after the last."""

import shutil

from bagstudy import storage
from bagstudy.pipeline import layout
from bagstudy.pipeline.plan import Plan


def write_specs(plan: Plan) -> None:
    for key, spec in plan.specs.items():
        storage.save(layout.SPECS / key, spec)


def tidy(plan: Plan) -> None:
    """Remove the work that this run's studies no longer need. That of other studies stays."""
    folders = (layout.FITS, layout.TABLES, layout.SPECS, layout.LOGS)
    owned = [
        path
        for study in plan.studies.values()
        for folder in folders
        for path in folder.glob(f"{study.prefix}-*")
    ]
    unwanted = [path for path in owned if path.name not in plan.specs]
    for job, batches in plan.batches.items():
        planned = set(map(layout.batch_name, batches))
        unwanted += [path for path in (layout.FITS / job).glob("*") if path.stem not in planned]
    for path in unwanted:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
