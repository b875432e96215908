"""What goes wrong on a cluster, on a real Slurm. Every test runs both profiles through both commands."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from platformdirs import user_cache_path
from running import BAGSTUDY, LINE, bagstudy, planned_rules
from slurm_sandbox import ended_jobs, has_accounting, queued_jobs

from bagstudy.home import HOME

ONE_JOB = ["--until", "compile_kernels", "--forcerun", "compile_kernels"]
ONE_BATCH = ["--until", "aggregate", "score"]
HOLD = "until [ -e go ]; do sleep 1; done"
SBATCH_VARIABLES = {
    "account": "SBATCH_ACCOUNT",
    "partition": "SBATCH_PARTITION",
    "cluster": "SBATCH_CLUSTERS",
}


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.25)
    pytest.fail("it hangs")


class Run:
    """One way to run the study on the cluster, in a folder of its own."""

    def __init__(self, command, profile, folder):
        self.profile, self.folder, self.process = profile, folder, None
        self.command = [*BAGSTUDY, "run", "line.yaml", "--verbose", "--profile", profile]
        if command == "snakemake":
            (folder / "a venv").symlink_to(sys.prefix)  # jobs must quote the path of this Python
            self.command = [
                folder / "a venv/bin/python",
                "-m",
                "snakemake",
                "--snakefile",
                HOME / "Snakefile",
            ]
            self.command += [
                "--config",
                "studies=line.yaml",
                "--profile",
                HOME / "workflow/profiles" / profile,
            ]

    def start(self, *options, account=None, partition="main", cluster=None, **variables):
        names = {"account": account, "partition": partition, "cluster": cluster}
        names = {name: value for name, value in names.items() if value}
        if self.profile == "slurm":
            options += ("--default-resources", *(f"slurm_{name}={value}" for name, value in names.items()))
        else:
            variables |= {SBATCH_VARIABLES[name]: value for name, value in names.items()}
        with (self.folder / "output").open("w") as output:
            self.process = subprocess.Popen(
                [*self.command, "--retries", "0", "--seconds-between-status-checks", "2", *options],
                cwd=self.folder,
                env=os.environ | variables,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        return self

    @property
    def output(self):
        return (self.folder / "output").read_text()

    def says(self, pattern):
        wait_until(lambda: self.process.poll() is not None or re.search(pattern, self.output))
        found = re.search(pattern, self.output)
        assert found, self.output
        return found

    def job(self):
        return self.says(r"with (?:SLURM|external) jobid '?(\d+)")[1]

    def ends(self, fails=False):
        wait_until(lambda: self.process.poll() is not None)
        assert bool(self.process.returncode) == fails, self.output
        return self.output


@pytest.fixture(scope="module")
def compiled(slurm, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    (folder / "line.yaml").write_text(yaml.safe_dump(LINE))
    bagstudy("run", "line.yaml", *ONE_JOB, cwd=folder)
    return folder


@pytest.fixture
def in_every_way(compiled, tmp_path):
    """A decorator that calls its function with each way to run. They go side by side, as they mostly wait."""
    runs = [
        Run(command, profile, shutil.copytree(compiled, tmp_path / f"{command} {profile}"))
        for command in ("bagstudy", "snakemake")
        for profile in ("slurm", "generic")
    ]
    with ThreadPoolExecutor(len(runs)) as pool:
        yield lambda check: list(pool.map(check, runs))
        for run in runs:
            if run.process:
                run.process.kill()
    for job in (job for run in runs for job in queued_jobs(run.folder)):
        subprocess.run(["scancel", "--quiet", job], check=False)


def test_a_batch_gets_the_numeric_account_the_partition_and_the_threads_it_asked_for(in_every_way):
    @in_every_way
    def check(run):
        spy = run.folder / "spy"  # bash reads it before each step
        spy.write_text('[ -z "$OMP_NUM_THREADS" ] || echo "$OMP_NUM_THREADS" >>threads')
        run.start(*ONE_BATCH, account="123456", partition="20", cluster="test", BASH_ENV=str(spy)).ends()
        [job] = ended_jobs(run.folder)
        assert (job["Account"], job["Partition"], job["JobState"]) == ("123456", "20", "COMPLETED")
        assert set((run.folder / "threads").read_text().split()) == {"1"}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ({"account": "99"}, "account 99 appears to be invalid|Invalid account"),
        ({"partition": "absent"}, "invalid partition specified: absent"),
        ({"partition": "short"}, "PartitionTimeLimit"),  # Slurm accepts this one, and never starts it
    ],
)
def test_a_refused_submission_says_why(in_every_way, names, cause):
    @in_every_way
    def check(run):
        assert re.search(cause, run.start(*ONE_BATCH, **names).ends(fails=True)), run.output
        assert ("Logfile" in run.output) == (cause == "PartitionTimeLimit")
        assert all(job["JobState"] == "CANCELLED" for job in ended_jobs(run.folder))
        assert "PENDING" not in queued_jobs(run.folder).values()


def test_a_job_that_runs_out_of_time_says_so(in_every_way):
    @in_every_way
    def check(run):
        run.start(*ONE_JOB, "--set-resources", "compile_kernels:runtime=1", "--precommand", HOLD)
        assert f"Slurm job {run.job()} ended in TIMEOUT" in run.ends(fails=True)


@pytest.mark.parametrize("fate", ["COMPLETED", "FAILED", "CANCELLED"])
def test_a_job_that_slurm_has_forgotten_is_judged_rightly(in_every_way, fate):
    @in_every_way
    def check(run):
        then = "cat absent" if fate == "FAILED" else "true"
        job = run.start(*ONE_JOB, "--precommand", f"{HOLD}; {then}").job()
        run.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: queued_jobs(run.folder)[job] == "RUNNING")
        if fate == "CANCELLED":  # it stays held, since scancel returns before the job has ended
            subprocess.run(["scancel", job], check=True)
        else:
            (run.folder / "go").touch()
        wait_until(lambda: not queued_jobs(run.folder))
        run.process.send_signal(signal.SIGCONT)
        output = run.ends(fails=fate != "COMPLETED")
        if fate != "COMPLETED":
            state = fate if has_accounting() else "a failure that Slurm has forgotten"
            assert f"Slurm job {job} ended in {state}" in output
            assert ("absent: No such file" if fate == "FAILED" else "CANCELLED AT") in output


def test_a_restart_waits_for_the_jobs_that_are_alive(in_every_way):
    @in_every_way
    def check(run):
        job = run.start(*ONE_BATCH, "--precommand", HOLD).job()
        run.process.kill()
        run.start(*ONE_BATCH).says(f"Waiting for the jobs of an earlier run.* scancel {job}\n")
        (run.folder / "go").touch()
        assert not planned_rules(run.ends())
        assert [(ended["JobId"], ended["JobState"]) for ended in ended_jobs(run.folder)] == [
            (job, "COMPLETED")
        ]


def test_jobs_run_with_a_read_only_home(in_every_way, read_only_home):
    machine_code = os.environ.get("NUMBA_CACHE_DIR") or str(user_cache_path("bagstudy"))  # compiled already
    in_every_way(lambda run: run.start(*ONE_JOB, NUMBA_CACHE_DIR=machine_code, **read_only_home).ends())
