"""The `bagstudy` command, by its full path and with nothing activated."""

import os
import subprocess
from pathlib import Path

import pytest
from running import bagstudy, planned_rules, without_activation

from bagstudy.cli import snakemake_arguments
from bagstudy.home import HOME


def test_the_first_study_runs_as_it_is(tmp_path, installed_or_local):
    folder = tmp_path / "far away"
    folder.mkdir()
    options = {"command": installed_or_local, "cwd": folder, "env": without_activation()}
    bagstudy("init", **options)
    assert bagstudy("run", "study.yaml", "--cores", 2, **options).endswith(f"{folder}/reports/report.html\n")
    assert "Bagging helps." in (folder / "reports/report.html").read_text(encoding="utf-8")
    bagstudy("init", "--data", "table.yaml", **options)
    assert planned_rules(bagstudy("run", "table.yaml", "--dry-run", **options))["read_table"] == 1
    assert planned_rules(bagstudy("run", "--dry-run", **options))["summarise"] == 5


def test_the_wheel_stands_alone():
    if not (command := os.environ.get("BAGSTUDY_INSTALLED")):
        pytest.skip("BAGSTUDY_INSTALLED does not name the command of an installed wheel")
    code = "from bagstudy.home import HOME; print(HOME)"
    home = Path(subprocess.check_output([Path(command).with_name("python"), "-c", code], text=True).strip())
    assert not home.is_relative_to(HOME)
    for part in (
        "workflow/profiles/slurm/config.yaml",
        "config/study.schema.json",
        "reports/templates/report.js",
    ):
        assert (home / part).read_bytes() == (HOME / part).read_bytes()


@pytest.mark.parametrize(("existing", "arguments"), [("study.yaml", []), ("portfolio.csv", ["--data"])])
def test_init_never_overwrites(folder, existing, arguments):
    Path(existing).write_text("mine")
    assert "exists already" in bagstudy("init", *arguments, fails=True)
    assert [path.read_text() for path in folder.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        ("a.yaml -c 2", ["-c", "2", "--config", 'studies=["a.yaml"]']),
        ("--cores 2 a.yaml b.yml", ["--cores", "2", "--config", 'studies=["a.yaml", "b.yml"]']),
        ("a.yaml --config seed=3 -c1", ["--config", 'studies=["a.yaml"]', "seed=3", "-c1"]),
        ("--configfile c.yaml", ["--configfile", "c.yaml", "--cores", "all"]),
        ("--profile=slurm", ["--profile", str(HOME / "workflow/profiles/slurm")]),
    ],
)
def test_other_options_pass_through(given, passed):
    assert snakemake_arguments(given.split())[2:] == passed
