# The plan of this run, and how rules call their scripts.

import atexit
import re
import shlex
import sys

from bagstudy.errors import StudyError
from bagstudy.pipeline import cost, housekeeping, keys, layout, progress
from bagstudy.pipeline.plan import Plan

try:
    plan = Plan(config, STUDY_FOLDER, local_cores)
except StudyError as error:
    sys.exit(f"Error: {error}")


def print_report_path():
    if workflow.execution_settings and not workflow.dryrun and plan.report_is_current():
        print(layout.REPORT.resolve())


if workflow.is_main_process:
    print(progress.announcement(plan), file=sys.stderr)
    atexit.register(print_report_path)
    CHATTER = ("Select jobs to execute", "Execute ", "Removing temporary output", "Conda environments")
    logger.addFilter(lambda record: not str(record.msg).startswith(CHATTER))

# `step NAME ARGUMENTS` runs scripts/NAME.py in this Python. Snakemake sets OMP_NUM_THREADS to the
# job's threads, and the other libraries are held to the same.
SCRIPTS = shlex.quote(str(Path(workflow.basedir, "scripts")))
STEP = f"""
set -euo pipefail
export POLARS_MAX_THREADS=$OMP_NUM_THREADS NUMBA_NUM_THREADS=$OMP_NUM_THREADS RAYON_NUM_THREADS=$OMP_NUM_THREADS
step() {{ local name=$1; shift; {PYTHON} -P {SCRIPTS}/$name.py "$@"; }}
"""
shell.prefix("{STEP}")

COMPILED = layout.WORK / f"compiled-{keys.code('compiled')}"
BATCH = layout.FITS / "{job}" / "{batch}"
BATCH_LOG = layout.LOGS / "{job}" / "{batch}"


wildcard_constraints:
    job="[0-9a-f-]+",
    batch="[0-9]+-[0-9]+",
    study="[^/]+",


def studies_of(data):
    """A pattern for the names of this run's data studies, or of its simulated ones."""
    names = [re.escape(name) for name, study in plan.studies.items() if bool(study.table) == data]
    return "|".join(names) or "(?!)"


def rows(wildcards):
    table = plan.owner[wildcards.job].table
    return layout.TABLES / table[0] if table else f"{BATCH}.samples"


def fitted(wildcards):
    """The GLM that a data study is compared with has no members."""
    kinds = ["single", "members"] if plan.cost(wildcards.job).job.resamples else ["single"]
    return [f"{BATCH}.{kind}" for kind in kinds]


def batch_label(wildcards):
    return progress.batch_label(plan, wildcards.job, wildcards.batch)


def doubling(request):
    """A resource that doubles with each retry. `request` is a number, or a function of the wildcards."""
    return lambda wildcards, attempt: (request(wildcards) if callable(request) else request) * 2 ** (
        attempt - 1
    )


batch_megabytes = doubling(lambda w: plan.cost(w.job).megabytes())
batch_minutes = doubling(lambda w: plan.cost(w.job).minutes(len(layout.batch_units(w.batch))))


def table_megabytes(wildcards):
    return cost.table_megabytes(plan.tables[wildcards.job])


def summary_megabytes(wildcards):
    return cost.summary_megabytes(plan.studies[wildcards.study].costs.values())


def summary_minutes(wildcards):
    return 3 + len(plan.summary_inputs(wildcards.study)) // 100 + summary_megabytes(wildcards) // 500


def summaries(wildcards):
    return [layout.summary(name) for name in plan.studies] + ([layout.THEORY] if plan.parts else [])


def drawn_from(wildcards):
    return summaries(wildcards) if wildcards.study == layout.OVERVIEW else [layout.summary(wildcards.study)]
