"""Both profiles on a real Slurm, and the sizes of what they submit."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from running import LINE, bagstudy, plan, run_steps, shipped, write_study

from bagstudy.pipeline import layout
from bagstudy.pipeline.batches import DISK
from bagstudy.starter import made_up_portfolio

DOCUMENTS = ("motor", "learners", "illustration", "stumps", "friedman_hall")


def slurm_jobs():
    listing = subprocess.run(
        ["squeue", "--noheader", "--states=all", "--format=%Z|%T|%m|%l"],
        capture_output=True,
        text=True,
        check=True,
    )
    return [line.split("|")[1:] for line in listing.stdout.splitlines() if line.startswith(f"{Path.cwd()}|")]


@pytest.mark.parametrize("profile", ["slurm", "generic"])
def test_a_cluster_writes_the_same_bytes(tmp_path, monkeypatch, installed_or_local, profile):
    if "SLURM_SANDBOX" not in os.environ:  # never submit to a site's real cluster
        pytest.skip("there is no test Slurm here; .ci/with-slurm starts one")
    (tmp_path / "table.csv").write_bytes(made_up_portfolio(2000))
    data = {"path": "../table.csv", "family": "poisson", "response": "claims", "features": ["age", "region"]}
    studies = {
        "my line": LINE,
        "table": {"data": data, "learners": LINE["learners"], "bagging": {"trees": 3}},
    }
    for place in ("here", "on the cluster"):
        (tmp_path / place).mkdir()
    monkeypatch.chdir(tmp_path / "here")
    run_steps(studies, seed=2020)
    monkeypatch.chdir(tmp_path / "on the cluster")
    files = [write_study(name, study) for name, study in studies.items()]
    output = bagstudy(
        "run",
        *files,
        "--profile",
        profile,
        "--default-resources",
        "slurm_partition=main",
        command=installed_or_local,
    )
    assert output.endswith("report.html\n")
    for table in ("my line/estimates.csv", "table/estimates.csv", "table/predictions.parquet"):
        assert (layout.RESULTS / table).read_bytes() == (tmp_path / "here/results" / table).read_bytes()
    jobs = slurm_jobs()
    assert len(jobs) == 7  # compiling, reading, three batches and two summaries
    assert all(
        state == "COMPLETED" and re.fullmatch(r"\d+[MG]", memory) and limit != "UNLIMITED"
        for state, memory, limit in jobs
    )


def test_a_hundredfold_study_is_hundreds_of_bounded_submissions(folder):
    planned = plan(
        *(
            write_study(name, (study := shipped(name)) | {"replicates": 100 * study["replicates"]})
            for name in DOCUMENTS
        ),
        cores=None,
    )
    batches = [(planned.cost(job), units) for job, cuts in planned.batches.items() for units in cuts]
    assert 100 < len(batches) < 1000
    assert all(cost.disk * len(units) <= DISK and cost.megabytes() < 2000 for cost, units in batches)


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
    for job, batches in planned.batches.items():
        for units in batches:
            logs = list((layout.LOGS / job).glob(f"{layout.batch_name(units)}.*.log"))
            used = [dict(re.findall(r"(\w+)=([\d.]+)", log.read_text())) for log in logs]
            assert len(used) == 5
            assert max(float(use["megabytes"]) for use in used) < planned.cost(job).megabytes() < 2000
            assert max(float(use["cpu"]) for use in used) < 60 * planned.cost(job).minutes(len(units))
