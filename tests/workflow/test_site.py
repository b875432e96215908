"""What a user's folder, home and Python may hold that the workflow did not expect."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from running import BAGSTUDY, LINE, bagstudy, write_study

from bagstudy.home import HOME

pytestmark = pytest.mark.slow

COMMANDS = {
    "bagstudy": [*BAGSTUDY, "run", "line.yaml"],
    "snakemake": [sys.executable, "-m", "snakemake", "-s", HOME / "Snakefile", "-C", "studies=line.yaml"],
}
ONE_JOB = ["--cores", 1, "--until", "compile_kernels"]


@pytest.fixture(autouse=True)
def study(folder):
    write_study("line", LINE)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


@pytest.mark.parametrize("theirs", ["default/notes.txt", "profiles/default/config.yaml"])
def test_a_folder_named_default_does_not_hide_a_failed_jobs_cause(folder, theirs):
    write(theirs, "latency-wait: 1")
    write("broken/numba.py", "raise ImportError('this is the cause')")
    output = bagstudy("run", "line.yaml", *ONE_JOB, env=os.environ | {"PYTHONPATH": "broken"}, fails=True)
    assert "The job that failed: Compiling" in output
    assert "this is the cause" in output


def test_a_workflow_profile_that_the_user_names_is_used():
    write("mine/config.yaml", "dry-run: true")
    assert "This was a dry-run" in bagstudy("run", "line.yaml", "--workflow-profile", "mine")


@pytest.mark.parametrize("place", [".", "user/snakemake", "site/snakemake"])
def test_the_users_own_slurm_profile_comes_first(folder, place):
    write(f"{place}/slurm/config.v8+.yaml", "printshellcmds: true")
    places = {"XDG_CONFIG_HOME": str(folder / "user"), "XDG_CONFIG_DIRS": str(folder / "site")}
    output = bagstudy("run", "line.yaml", "--profile", "slurm", "--dry-run", env=os.environ | places)
    assert "step compile_kernels" in output


def test_a_folder_of_slurm_logs_is_no_profile():
    write("slurm/12.out", "")
    assert str(HOME / "workflow/profiles/slurm") in bagstudy("run", "line.yaml", "--profile", "slurm", "-n")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("setting", ["use-conda: true", "software-deployment-method: conda"])
def test_a_sites_profile_does_not_switch_on_conda(command, setting):
    write("site/config.yaml", setting)
    bagstudy(*ONE_JOB, command=COMMANDS[command], env=os.environ | {"SNAKEMAKE_PROFILE": "site"})
    assert not list(Path(".snakemake/conda").glob("*"))


def test_a_read_only_home_keeps_the_machine_code_with_the_results(read_only_home, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    for command in COMMANDS.values():
        bagstudy(*ONE_JOB, "--forceall", command=command, env=os.environ | read_only_home)
    assert list(Path("results/.work").rglob("*.nbc"))


@pytest.mark.parametrize(
    ("python", "machine", "libc", "macos", "served"),
    [
        ("3.11.0", "x86_64", ("glibc", "2.28"), "", True),
        ("3.13.9", "aarch64", ("glibc", "2.36"), "", True),
        ("3.12.1", "arm64", ("", ""), "12.0", True),
        ("3.10.13", "x86_64", ("glibc", "2.36"), "", False),
        ("3.14.0rc1", "x86_64", ("glibc", "2.36"), "", False),
        ("3.12.1", "x86_64", ("glibc", "2.17"), "", False),
        ("3.12.1", "x86_64", ("musl", "1.2"), "", False),
        ("3.12.1", "ppc64le", ("glibc", "2.36"), "", False),
        ("3.12.1", "x86_64", ("", ""), "14.5", False),
        ("3.12.1", "arm64", ("", ""), "11.7", False),
    ],
)
def test_run_says_which_pythons_the_lock_file_serves(python, machine, libc, macos, served):
    for name in ("run", "requirements.lock", "pyproject.toml"):
        shutil.copy(HOME / name, name)
    facts = {"python_version": python, "machine": machine, "libc_ver": libc, "mac_ver": (macos,)}
    lines = [f"platform.{name} = lambda: {value!r}" for name, value in facts.items()]
    write("pretend/sitecustomize.py", "\n".join(["import platform", *lines]))
    write("pretend/venv.py", "raise SystemExit('it goes on to install')")
    done = subprocess.run(
        ["./run", "true"], env=os.environ | {"PYTHONPATH": "pretend"}, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert ("it goes on to install" in done.stderr) == served
    if not served:
        assert "serves Python 3.11 to 3.13" in done.stderr
        assert f"python3 is CPython {python} on" in done.stderr
