"""Every use of a private part of Snakemake or its plugins. Each is here because no setting does its work.

Each names the test that fails when the part changes.
"""

import logging
import os
import re
import shlex
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake.resources import Resource
from snakemake.settings.types import DeploymentMethod
from snakemake_executor_plugin_slurm import Executor as SlurmExecutor
from snakemake_executor_plugin_slurm_jobstep import Executor as JobStepExecutor
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor

from bagstudy import slurm
from bagstudy.home import HOME

CLUSTER_RESOURCES = ("cluster", "clusters", "slurm_cluster")
NAME_RESOURCES = ("slurm_account", "slurm_partition", "qos", "constraint", *CLUSTER_RESOURCES)


def apply(workflow: Any) -> None:
    """Call it before the first rule, because a rule copies its resources when it is defined."""
    _keep_names_as_typed(workflow.resource_settings)
    _leave_a_receipt(workflow)
    _switch_off_conda(workflow)
    replacements: list[tuple[type, Any]] = [
        (SlurmExecutor, check_active_jobs),
        (SlurmExecutor, run_job),
        (RemoteExecutor, print_job_error),
    ]
    if shlex.quote(sys.executable) != sys.executable:
        replacements += [(RemoteExecutor, get_python_executable), (JobStepExecutor, get_python_executable)]
    for executor, method in replacements:
        setattr(executor, method.__name__, method)


def get_python_executable(self: Any) -> str:
    """Snakemake writes this Python's path into cluster jobs without quotes.

    Test: test_jobs_run_with_a_read_only_home, like all beside it, has a space in that path.
    """
    return shlex.quote(sys.executable)


async def check_active_jobs(self: Any, active_jobs: list[Any]) -> AsyncIterator[Any]:
    """The Slurm plugin asks either squeue or sacct, and waits for ever for a job that its choice does not
    list, that sacct calls "CANCELLED by 1000", or that can never start. A failed query loses all jobs.

    Test: test_a_job_that_slurm_has_forgotten_is_judged_rightly.
    """
    clusters = {info.job.resources.get(name) for info in active_jobs for name in CLUSTER_RESOURCES} - {None}
    states = slurm.final_states([info.external_jobid for info in active_jobs], clusters)
    for info in active_jobs:
        state = states.get(info.external_jobid)
        if state is None:
            yield info
        elif state == slurm.COMPLETED:
            self.report_job_success(info)
        else:
            self.report_job_error(info, slurm.failure(info.external_jobid, state, info.aux["slurm_logfile"]))


def run_job(self: Any, job: Any, original: Any = SlurmExecutor.run_job) -> None:
    """When the Slurm plugin refuses a group job, as for an unknown account, its error handler itself fails,
    unseen in a thread. The run would then wait for ever.

    Test: test_a_refused_submission_says_why.
    """
    try:
        original(self, job)
    except AttributeError as error:
        self.report_job_error(SubmittedJobInfo(job), str(error.__context__ or error))


def print_job_error(
    self: Any,
    info: Any,
    msg: str | None = None,
    original: Any = RemoteExecutor.print_job_error,
    **details: Any,
) -> None:
    """Snakemake drops the message of a failed group job, and lists logs even if it was never submitted.

    Test: test_a_refused_submission_says_why.
    """
    if info.external_jobid or not msg:
        original(self, info, **details)
    if msg:
        self.logger.error(msg)


def _keep_names_as_typed(settings: Any) -> None:
    """Snakemake reads a resource as a number or as Python. So the account 007 is 7, and 14 in a group of two
    jobs, and the partition `all` is a function. Quoted names and real expressions are left alone.

    Tests: test_a_cluster_writes_the_same_bytes, and that of the numeric account.
    """
    for resources in (settings.default_resources or {}, *settings.overwrite_resources.values()):
        for name in resources.keys() & NAME_RESOURCES:
            value = str(resources[name].raw)
            if value.isdecimal():  # only the command line still has its leading zeros
                typed = re.search(rf"\b{name}=(0*{value})(?!\S)", " ".join(sys.argv))
                value = typed[1] if typed else value
            if re.fullmatch(r"[\w.,-]+", value):
                resources[name] = Resource(name, value, raw=repr(value))


def _switch_off_conda(workflow: Any) -> None:
    """A site's profile may switch it on, under several names, and Snakemake then calls conda for each job.
    A workflow that uses this one as a module keeps its own choice.

    Test: test_a_sites_profile_does_not_switch_on_conda.
    """
    if not _is_a_module(workflow):
        workflow.deployment_settings.deployment_method -= {DeploymentMethod.CONDA}


def _leave_a_receipt(workflow: Any) -> None:
    """A job calls none of Snakemake's hooks.

    Test: test_a_job_that_slurm_has_forgotten_is_judged_rightly.
    """
    execute = workflow.execute

    def in_a_job(**settings: Any) -> None:
        succeeded = execute(**settings) is not False  # False if its inputs never showed; other failures raise
        if succeeded and workflow.remote_exec and "SLURM_JOB_ID" in os.environ and slurm.RECEIPTS.exists():
            (slurm.RECEIPTS / os.environ["SLURM_JOB_ID"]).touch()

    if not workflow.is_main_process:
        workflow.execute = in_a_job


def around_a_real_run(workflow: Any, context: Callable[[bool], AbstractContextManager[None]]) -> None:
    """Enter the context before Snakemake looks at any file, unless this is a dry run. It is told whether the
    jobs run on this machine. Snakemake's hooks come too late, and not at all if there is nothing to do.

    Test: test_a_second_run_is_refused_and_a_killed_one_resumes_to_the_same_bytes.
    """
    execute = workflow.execute

    def within_the_context(**settings: Any) -> None:
        executor = settings["executor_plugin"].common_settings
        if executor.dryrun_exec:
            return execute(**settings)
        if executor.local_exec:
            _drop_the_usual_rate_limit(workflow.scheduling_settings)
        with context(executor.local_exec):
            execute(**settings)

    workflow.execute = within_the_context


def _drop_the_usual_rate_limit(settings: Any) -> None:
    """It is meant for clusters. It sets timers of a second, and a run cannot end before the last of them."""
    limit = settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        settings.max_jobs_per_timespan = None


def take_over_locking(workflow: Any) -> bool:
    """Whether to lock the folder, which --nolock forbids. Snakemake's own lock would outlast a kill, so it is
    switched off, unless it also guards the files of a workflow that uses this one as a module.

    Test: test_a_second_run_is_refused_and_a_killed_one_resumes_to_the_same_bytes.
    """
    wanted = workflow.execution_settings.lock
    workflow.execution_settings.lock = wanted and _is_a_module(workflow)
    return wanted


def replace_screen_log(handler: logging.Handler) -> None:
    """Snakemake's own way, a logger plugin, would have to be a package of its own. The log file stays.

    Test: test_the_first_study_runs_as_it_is.
    """
    for usual in [each for each in logger.handlers if each.name == "DefaultStreamHandler"]:
        logger.removeHandler(usual)
        logger.addHandler(handler)


def slots(workflow: Any) -> int:
    """How many jobs can run at once."""
    return (workflow.resource_settings.cores if workflow.local_exec else workflow.nodes) or 1


def _is_a_module(workflow: Any) -> bool:
    return Path(workflow.main_snakefile).resolve() != HOME / "Snakefile"
