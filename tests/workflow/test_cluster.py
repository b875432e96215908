"""Both profiles on a real Slurm, and the sizes of what they submit."""

import json
import math
import re
import sys
from pathlib import Path

import pytest
from running import LINE, bagstudy, plan, run_steps, shipped, write_study
from slurm_sandbox import ended_jobs, has_accounting

from bagstudy.pipeline import layout
from bagstudy.pipeline.batches import DISK, MOST
from bagstudy.starter import made_up_portfolio

DOCUMENTS = ("motor", "learners", "illustration", "stumps", "friedman_hall")


@pytest.mark.parametrize("profile", ["slurm", "generic"])
def test_a_cluster_writes_the_same_bytes(slurm, tmp_path, monkeypatch, installed_or_local, profile):
    (tmp_path / "table.csv").write_bytes(made_up_portfolio(2000))
    data = {"path": "../table.csv", "family": "poisson", "response": "claims", "features": ["age", "region"]}
    studies = {
        "my line": LINE | {"train_sizes": [40, 60]},  # two settings, in one bundle
        "table": {"data": data, "learners": LINE["learners"], "bagging": {"trees": 3}},
    }
    for place in ("here", "on the cluster"):
        (tmp_path / place).mkdir()
    monkeypatch.chdir(tmp_path / "here")
    run_steps(studies, seed=2020)
    monkeypatch.chdir(tmp_path / "on the cluster")
    files = [write_study(name, study) for name, study in studies.items()]
    names = {"partition": "all"} | ({"account": "007"} if has_accounting() else {})
    if profile == "generic":
        for name, value in names.items():
            monkeypatch.setenv(f"SBATCH_{name.upper()}", value)
    output = bagstudy(
        "run",
        *files,
        "--profile",
        profile,
        "--default-resources",
        *(f"slurm_{name}={value}" for name, value in names.items()),
        "--seconds-between-status-checks",
        2,
        command=installed_or_local,
    )
    assert output.endswith("report.html\n")
    for table in ("my line/estimates.csv", "table/estimates.csv", "table/predictions.parquet"):
        assert (layout.RESULTS / table).read_bytes() == (tmp_path / "here/results" / table).read_bytes()
    jobs = ended_jobs(Path.cwd())
    assert len(jobs) == 10  # compiling, reading, two learners, three rivals, two summaries and a model
    for job in jobs:
        assert job["JobState"] == "COMPLETED"
        assert all(job[name.title()] == value for name, value in names.items())
        assert re.search(r"mem=\d{3,4}M", job["Tres"])
        assert job["TimeLimit"].isdecimal()


def test_a_job_counts_as_running_while_squeue_does_not_answer(folder):
    Path("squeue").write_text("#!/bin/sh\necho Unable to contact slurm controller >&2; exit 1")
    Path("squeue").chmod(0o755)
    output = bagstudy("log", 1, command=[sys.executable, "-m", "bagstudy.slurm"], env={"PATH": str(folder)})
    assert output == "squeue does not answer: Unable to contact slurm controller\nrunning\n"


def test_a_hundredfold_study_has_no_more_submissions_than_its_disk_needs(folder):
    def hundredfold(part, scaled=False):
        if isinstance(part, dict):
            return {key: hundredfold(value, scaled or key == "replicates") for key, value in part.items()}
        return 100 * part if scaled else part

    planned = plan(*(write_study(name, hundredfold(shipped(name))) for name in DOCUMENTS), cores=None)
    forced = [math.ceil(planned.units(job) / (DISK // planned.cost(job).disk)) for job in planned.owner]
    assert 100 < len(planned.batches) <= sum(max(count, MOST + 1) for count in forced)
    for pieces in planned.batches.values():
        assert sum(planned.cost(job).disk * len(units) for job, units in pieces) <= DISK
        assert all(planned.cost(job).megabytes() < 2000 for job, _ in pieces)


def test_a_hundred_small_settings_are_a_few_submissions(folder):
    learners = {"tree": {"min_samples_leaf": list(range(1, 101))}}
    planned = plan(write_study("sweep", LINE | {"learners": learners}), cores=None)
    assert sorted(job for pieces in planned.batches.values() for job, _ in pieces) == sorted(planned.owner)
    assert len(planned.owner) == 100 > 30 * len(planned.batches)


def test_requests_grow_with_the_size_and_with_each_retry(folder):
    """A stand-in scheduler records each request, runs nothing, and so makes the job fail."""
    small, large = (plan(write_study("s", LINE | {"train_sizes": [rows]})) for rows in (100, 10_000_000))
    small, large = (planned.cost(next(iter(planned.owner))) for planned in (small, large))
    assert large.megabytes() > 3 * small.megabytes()
    assert large.minutes(100) > 3 * small.minutes(100)
    submit = "sh -c 'echo [{resources.mem_mb}, {resources.runtime}] >> requests; echo 1'"
    options = ["--cluster-generic-submit-cmd", submit, "--cluster-generic-status-cmd", "sh -c 'echo failed'"]
    bagstudy(
        "run",
        write_study("s", LINE),
        "--profile",
        "generic",
        *options,
        "--seconds-between-status-checks",
        0,
        fails=True,
    )
    requests = [json.loads(line) for line in Path("requests").read_text().splitlines()]
    assert requests == [[requests[0][0] * factor, requests[0][1] * factor] for factor in (1, 2, 4)]


def test_the_full_runs_jobs_used_less_memory_than_they_ask_for(full_run, monkeypatch):
    monkeypatch.chdir(full_run)
    planned = plan(
        *(Path(__file__).parents[2] / f"config/studies/{name}.yaml" for name in DOCUMENTS), seed=2020
    )
    for batch in planned.batches:
        logs = list((layout.LOGS / batch.key).glob(f"{layout.batch_name(batch.units)}.*.log"))
        used = [dict(re.findall(r"(\w+)=([\d.]+)", log.read_text())) for log in logs]
        assert len(used) == (5 if planned.cost(planned.batches[batch][0].job).job.bagging.resamples else 4)
        assert max(float(use["megabytes"]) for use in used) < planned.megabytes(batch) < 2000
        assert max(float(use["cpu"]) for use in used) < 60 * planned.minutes(batch)
