"""Runs the workflow in scratch folders, and measures what it uses."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import yaml

from bagstudy.home import HOME
from bagstudy.pipeline import layout
from bagstudy.pipeline.plan import Plan
from bagstudy.study import syntax

INTERFACES = {
    "bagstudy run": [str(Path(sys.executable).with_name("bagstudy")), "run"],
    "snakemake": [sys.executable, "-m", "snakemake", "--snakefile", str(HOME / "Snakefile")],
}
DOCUMENTS = ("motor", "learners", "illustration", "stumps", "friedman_hall")


class Used(NamedTuple):
    seconds: float
    cpu: float  # of Snakemake and all its jobs
    disk: float  # the most megabytes that the work folder held
    jobs: pl.DataFrame  # from their logs


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def shipped(path: str, **changes: Any) -> dict[str, Any]:
    return syntax.parse((HOME / "config" / f"{path}.yaml").read_bytes()) | changes


def plan_of(folder: Path, names: list[str]) -> Plan:
    with chdir(folder):
        return Plan({"studies": [f"{name}.yaml" for name in names], "seed": 2020}, lambda: 2)


def header(*columns: str) -> str:
    return f"| {' | '.join(columns)} |\n| --- |{' ---: |' * (len(columns) - 1)}"


def run(
    folder: Path, studies: dict[str, Any], *options: str, interface: str = "bagstudy run", **variables: str
) -> Used:
    for name, study in studies.items():
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    listed = f"studies=[{', '.join(f'{name}.yaml' for name in studies)}]"
    command = [*INTERFACES[interface], "--cores", "2", "--config", listed, *options]
    before, start, disk = os.times(), time.perf_counter(), 0.0
    with (folder / "output").open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, stdout=output, stderr=output, env=os.environ | variables
        )
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
            disk = max(disk, _megabytes(folder / layout.FITS))
    seconds, after = time.perf_counter() - start, os.times()
    if process.returncode:
        raise SystemExit((folder / "output").read_text())
    return Used(seconds, sum(after[2:4]) - sum(before[2:4]), disk, _jobs(folder))


def _megabytes(folder: Path) -> float:
    total = 0
    for path in folder.glob("*/*"):
        with suppress(FileNotFoundError):  # a job has just finished with it
            total += path.stat().st_size
    return total / 1e6


def _jobs(folder: Path) -> pl.DataFrame:
    lines = (
        re.search(r"^(\w+) used (.*)$", log.read_text(), re.MULTILINE)
        for log in (folder / layout.LOGS).rglob("*.log")
    )
    return pl.DataFrame(
        [
            {"rule": line[1], **{k: float(v) for k, v in re.findall(r"(\w+)=(\S+)", line[2])}}
            for line in lines
            if line
        ]
    )
