"""Asks Slurm what has become of jobs. As a program, it is the status command of the generic profile."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

# This folder exists from the start of a run on a cluster until that run succeeds. Each job that succeeds
# leaves its ID in it, because a Slurm without accounting keeps no record of how a job ended.
RECEIPTS = Path(".snakemake/receipts")

COMPLETED = "COMPLETED"
ENDED = re.compile(
    f"{COMPLETED}|FAILED|TIMEOUT|OUT_OF_MEMORY|CANCELLED|NODE_FAIL|PREEMPTED|BOOT_FAIL|DEADLINE"
)
# By default Slurm accepts a job that exceeds such a limit, and leaves it pending for ever.
OVER_A_LIMIT = re.compile(r"PartitionTimeLimit|(Assoc|QOS)Max\w+Per(Job|Node)\w*")


def final_states(jobs: Collection[str], clusters: Collection[str] = ()) -> dict[str, str]:
    """How those of the jobs ended that have ended. A job that can never start is cancelled."""
    where = [f"--clusters={','.join(clusters)}"] if clusters else []
    chosen = [f"--jobs={','.join(jobs)}", *where]
    queue = _queue("--states=all", "--format=%i|%T|%r", *chosen) if jobs else None
    if queue is None:
        return {}
    states = {job: state for job, state, _ in queue if ENDED.match(state)}
    for job, state, reason in queue:
        if state == "PENDING" and OVER_A_LIMIT.fullmatch(reason):
            _call("scancel", *where, job)
            states[job] = f"CANCELLED, because it asks for more than it may ever have ({reason})"
    if forgotten := set(jobs) - {job for job, *_ in queue}:
        accounts = _call("sacct", "--noheader", "--parsable2", "-X", "--format=JobID,State", *chosen)
        recorded = {job: state for job, state in _rows(accounts.stdout) if ENDED.match(state)}
        for job in forgotten:
            unrecorded = COMPLETED if (RECEIPTS / job).exists() else "a failure that Slurm has forgotten"
            states[job] = recorded.get(job, unrecorded)
    return states


def failure(job: str, state: str, log: Path) -> str:
    """The job's own log names what Slurm's state does not, and all of it once Slurm has forgotten."""
    lines = log.read_text(errors="replace").splitlines()[-10:] if log.exists() else []
    ending = [f"Its log, {log}, ends with:", *lines] if lines else []
    return "\n    ".join([f"Slurm job {job} ended in {state}.", *ending]) + "\n"


@contextmanager
def keeping_track(is_local: bool) -> Iterator[None]:
    """Around a run that has the folder to itself."""
    if RECEIPTS.exists() and shutil.which("squeue"):
        _wait_for_earlier_jobs()
    if not is_local:
        RECEIPTS.mkdir(parents=True, exist_ok=True)
    yield
    shutil.rmtree(RECEIPTS, ignore_errors=True)


def _wait_for_earlier_jobs() -> None:
    """Jobs outlive a run that is killed. They would write to the same files as the jobs of the next one."""
    here = os.getcwd()
    jobs = {
        job
        for job, *description in _queue("--me", "--format=%i|%j|%k|%Z") or []
        # The generic plugin gives its jobs that name, and the Slurm plugin that comment.
        if re.fullmatch(rf"(snakejob\..*|.*\|rule_.*)\|{re.escape(here)}", "|".join(description))
    }
    if jobs:
        print(
            "Waiting for the jobs of an earlier run, whose work is kept. "
            f"To end them instead: scancel {' '.join(sorted(jobs))}",
            file=sys.stderr,
        )
    while jobs := jobs - final_states(jobs).keys():
        time.sleep(10)


def _queue(*options: str) -> list[list[str]] | None:
    """None if Slurm does not answer, which says nothing about any job."""
    answer = _call("squeue", "--noheader", "--all", "--array", *options)
    if answer.returncode and "Invalid job id" not in answer.stderr:
        print(f"squeue does not answer: {answer.stderr.strip()}", file=sys.stderr)
        return None
    return _rows(answer.stdout)


def _rows(listing: str) -> list[list[str]]:
    return [line.split("|") for line in listing.splitlines() if "|" in line]


def _call(*command: str) -> subprocess.CompletedProcess[str]:
    # A user's SQUEUE_PARTITION, for one, would hide running jobs.
    plain = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", env=plain)
    except OSError as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))


def print_status(log_pattern: str, submitted: str) -> None:
    """`submitted` is what `sbatch --parsable` printed: an ID, and on some sites a cluster after it."""
    job, *clusters = submitted.split(";")
    state = final_states([job], clusters).get(job)
    if state and state != COMPLETED:
        print(failure(job, state, Path(log_pattern.replace("%j", job))), file=sys.stderr)
    print({None: "running", COMPLETED: "success"}.get(state, "failed"))


if __name__ == "__main__":
    print_status(*sys.argv[1:])
