# What differs from site to site: the scheduler, the cores, conda and the home folder. Include it first.

import os
import sys

from platformdirs import user_cache_path
from snakemake.settings.types import DeploymentMethod

from bagstudy import patches
from bagstudy.home import HOME
from bagstudy.pipeline import job_launch, job_server, layout

patches.apply(workflow)

os.environ.update(BAGSTUDY_PYTHON=sys.executable)  # for steps, and the generic profile's status command
os.environ.pop(job_server.ADDRESS, None)  # of any run whose job has started this one

# Steps always run in this Python. Rules name an environment for the record, but not where a workflow that
# uses this one as a module would have Snakemake build it.
DEPLOYS_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
ENVIRONMENT = None if DEPLOYS_CONDA else HOME / "environment.yml"


def local_cores():
    """None on a cluster, also inside a job, to which Snakemake offers all the cores of its node.

    The executor is known only once the Snakefile has been read.
    """
    return workflow.resource_settings.cores if workflow.local_exec and workflow.is_main_process else None


def is_writable(folder):
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


# Where the user's cache is read-only, machine code and the source cache of Slurm jobs go with the results.
if not is_writable(user_cache_path()):
    os.environ.update(XDG_CACHE_HOME=str(layout.WORK.resolve() / "cache"))
    os.environ.setdefault("NUMBA_CACHE_DIR", str(layout.WORK.resolve() / "numba"))

SERVER = job_launch.take() if workflow.is_main_process else None
