# The plan of this run, and how rules call their scripts.

import os
import re
import shlex
import sys

from bagstudy.errors import StudyError
from bagstudy.home import HOME
from bagstudy.pipeline import cost, keys, layout, progress, supervision
from bagstudy.pipeline.batch_files import Batch
from bagstudy.pipeline.plan import Plan

# Where a workflow that uses this one as a module has put its files, by its `prefix`.
ROOT = Path(rules.stamp.output[0]).parents[len(layout.STAMPS.parts) + 1]

try:
    plan = Plan(config, local_cores, ROOT)
    if workflow.is_main_process:
        plan.prepare()
except (StudyError, OSError) as error:
    sys.exit("\n".join([f"Error: {error}", *supervision.earlier_report(ROOT)]))

if workflow.is_main_process:
    print(progress.announcement(plan), file=sys.stderr)
    patches.around_a_real_run(
        workflow, lambda is_local: supervision.supervised(workflow, plan, SERVER, is_local)
    )
    CHATTER = ("Select jobs", "Execute ", "Removing temporary", "Conda environments", "Assuming unrestricted")
    logger.addFilter(lambda record: not str(record.msg).startswith(CHATTER))

# The shell function `step NAME ARGUMENTS` runs scripts/NAME.py in this Python. Snakemake sets
# OMP_NUM_THREADS to the job's threads, and the other libraries are held to the same. Linear algebra gets one,
# since its threads wait busily for each other on small sums, and change their rounding. Paths come from the
# environment, since Snakemake would redo every job whose command has another text.
os.environ.update(BAGSTUDY_SCRIPTS=str(HOME / "scripts"))
STEP = f"""
export POLARS_MAX_THREADS=$OMP_NUM_THREADS NUMBA_NUM_THREADS=$OMP_NUM_THREADS RAYON_NUM_THREADS=$OMP_NUM_THREADS
export OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1
step() {{ local name=$1; shift; "$BAGSTUDY_PYTHON" -P "$BAGSTUDY_SCRIPTS/$name.py" {shlex.quote(str(ROOT))} "$@"; }}
step"""


def step(arguments):
    """A rule's command. In a module, Snakemake would look for `{STEP}` among the host's variables."""
    return STEP.replace("{", "{{").replace("}", "}}") + f" {arguments} &> {{log:q}}"


COMPILED_KEY = keys.of_task(["compile_kernels"], None)
COMPILED = layout.WORK / f"compiled-{COMPILED_KEY}"
BATCH = layout.FITS / "{job}" / "{batch}"
BATCH_LOG = layout.LOGS / "{job}" / "{batch}"


wildcard_constraints:
    job="[0-9a-f-]+",
    batch="[0-9]+-[0-9]+",
    study="[^/]+",


def studies_that(write, output=layout.predictions):
    """A pattern for the names of the studies that write this output, or of those that do not."""
    names = [name for name, study in plan.studies.items() if (output(name) in study.outputs) == write]
    return "|".join(map(re.escape, names)) or "(?!)"


def batch_of(wildcards):
    return Batch.named(wildcards.job, wildcards.batch)


def rows(wildcards):
    return plan.rows(batch_of(wildcards))


def fitted(wildcards):
    """A rival is not bagged, and so has no members."""
    kinds = ["single", "members"] if plan.spec(batch_of(wildcards)).job.bagging.resamples else ["single"]
    return [f"{BATCH}.{kind}" for kind in kinds]


def batch_label(wildcards):
    return progress.batch_label(plan, batch_of(wildcards))


def doubling(request):
    """A resource that doubles with each retry. `request` is a number, or a function of the wildcards."""
    return lambda wildcards, attempt: (request(wildcards) if callable(request) else request) * 2 ** (
        attempt - 1
    )


batch_megabytes = doubling(lambda w: plan.megabytes(batch_of(w)))
batch_minutes = doubling(lambda w: plan.minutes(batch_of(w)))


def table_megabytes(wildcards):
    return cost.table_megabytes(plan.specs[wildcards.job].shape)


def summary_megabytes(wildcards):
    return cost.summary_megabytes(plan.studies[wildcards.study].costs.values())


def summary_minutes(wildcards):
    study = plan.studies[wildcards.study]
    refits = 0 if study.source.has_truth else cost.refit_minutes(study.costs.values(), study.source.units)
    pieces = sum(map(len, plan.schedules[wildcards.study].cuts.values()))
    return 3 + refits + pieces // 50 + summary_megabytes(wildcards) // 500


def model_megabytes(wildcards):
    return cost.model_megabytes(plan.studies[wildcards.study].costs.values())


def model_minutes(wildcards):
    return cost.model_minutes(plan.studies[wildcards.study].costs.values())


def summaries(wildcards):
    return [layout.summary(name) for name in plan.studies] + ([layout.THEORY] if plan.parts else [])


def drawn_from(wildcards):
    return summaries(wildcards) if wildcards.study == layout.OVERVIEW else [layout.summary(wildcards.study)]
