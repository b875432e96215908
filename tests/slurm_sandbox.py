"""What the Slurm of .ci/with-slurm knows about the jobs that were submitted from a folder."""

import os
import re
import subprocess
from pathlib import Path


def has_accounting():
    return Path(os.environ["SLURM_SANDBOX"], "database").exists()


def queued_jobs(folder):
    """The state of each job that Slurm has not yet forgotten."""
    listing = subprocess.check_output(
        ["squeue", "--noheader", "--states=all", "--format=%i|%T|%Z"], text=True
    )
    rows = (line.split("|") for line in listing.splitlines())
    return {job: state for job, state, place in rows if place == str(folder)}


def ended_jobs(folder):
    log = Path(os.environ["SLURM_SANDBOX"], "jobs.txt").read_text()
    jobs = (dict(re.findall(r"(\w+)=(.*?)(?= \w+=|$)", line)) for line in log.splitlines())
    return [job for job in jobs if job["WorkDir"] == str(folder)]
