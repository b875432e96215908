"""The `bagstudy` command, by its full path and with nothing activated."""

import os
import re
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
    output = bagstudy("run", "study.yaml", "--cores", 2, **options)
    assert output.endswith(f"{folder}/reports/report.html\n")
    assert "Bagging helps" in output
    assert len(output.splitlines()) < 20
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


def test_init_writes_each_example_and_shares_the_made_up_portfolio(folder):
    bagstudy("init", "--data")
    for example in HOME.glob("config/examples/*.yaml"):
        assert bagstudy("init", "--example", example.stem).startswith(f"Wrote {example.name}. Next")
        assert Path(example.name).read_bytes() == example.read_bytes()
    bagstudy("init", "--example", "portfolio", "new/mine.yaml")
    assert sorted(os.listdir("new")) == ["mine.yaml", "portfolio.csv"]
    assert "Did you mean 'scenario'" in bagstudy("init", "--example", "../scenario", fails=True)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        *((path, "names no file. Try: bagstudy init") for path in (".", "..", "", "/", "new/", "new/..")),
        ("file/study.yaml", "file is not a folder"),
        ("link.yaml", "exists already"),
        pytest.param("x" * 300, "File name too long", id="long"),
    ],
)
def test_init_explains_an_odd_path(folder, path, message):
    Path("file").touch()
    Path("link.yaml").symlink_to("nowhere")
    output = bagstudy("init", "--data", path, fails=True)
    assert re.fullmatch(f"Error: .*{message}.*\n", output)
    assert sorted(os.listdir()) == ["file", "link.yaml"]


@pytest.mark.parametrize("name", ["motor.2024", "new/study", os.fsdecode(b"caf\xe9")])
def test_init_writes_a_study_file_under_any_name(folder, name):
    bagstudy("init", "--data", name, errors="replace", env=os.environ | {"PYTHONIOENCODING": "utf-8:strict"})
    assert "family: poisson" in Path(f"{name}.yaml").read_text()
    assert Path(name).with_name("portfolio.csv").read_text().startswith("age,")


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
    assert snakemake_arguments(given.split())[4:] == passed
