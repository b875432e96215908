"""Runs that are killed, fail or are refused."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from running import BAGSTUDY, LINE, bagstudy, estimates_path, run_steps, tables_only, write_study

from bagstudy import storage
from bagstudy.pipeline import layout

TWO = LINE | {"learners": {"tree": {"max_depth": 2}, "stump": {"max_depth": 1}}}


def run_until(words):
    """Kills the run's own process group as soon as it prints these words."""
    command = [*BAGSTUDY, "run", "two.yaml", "--cores", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as run:
        assert any(words in line for line in run.stderr), f"the run ended before {words!r}"
        os.killpg(run.pid, signal.SIGKILL)


def finished_work():
    return {path: path.stat().st_mtime_ns for path in layout.FITS.glob("*/*.scores")}


def test_a_killed_run_resumes_to_the_same_bytes(folder, tmp_path_factory, monkeypatch):
    write_study("two", TWO)
    for moment in ("Fitting members", "(Rule: score)", "Summarising", "Drawing the figures of two"):
        before = finished_work()
        run_until(moment)
        bagstudy("run", "two.yaml", "--unlock")
        assert before.items() <= finished_work().items()
    assert "Fitting" not in bagstudy("run", "two.yaml", "--cores", 1)
    assert layout.REPORT.exists()
    resumed = estimates_path("two").read_bytes()
    monkeypatch.chdir(tmp_path_factory.mktemp("undisturbed"))
    for seed, same in ((2020, True), (2021, False)):
        run_steps({"two": TWO}, seed)
        assert (estimates_path("two").read_bytes() == resumed) == same


def test_a_full_disk_leaves_no_file_that_looks_finished(folder):
    write_study("big", LINE | {"train_sizes": [20_000], "replicates": 20})
    limit = 2_000_000  # bytes per file; a write beyond it fails as one to a full disk does
    output = tables_only(
        "big.yaml",
        "--cores",
        1,
        fails=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert "File too large" in output
    assert [path for path in layout.FITS.rglob("*") if path.is_file()] == []


def test_a_failed_write_keeps_the_old_file(folder):
    def records():
        yield 2
        raise OSError("No space left on device")

    storage.save(Path("file"), 1)
    with pytest.raises(OSError, match="No space"):
        storage.write_records(Path("file"), records())
    assert [storage.load(path) for path in folder.iterdir()] == [1]


def test_a_failed_jobs_cause_is_on_the_screen(folder):
    """The estimator's module stands beside the study file."""
    Path("mine.py").write_bytes((Path(__file__).parents[1] / "known_learners.py").read_bytes())
    output = bagstudy(
        "run",
        write_study("broken", LINE | {"learners": {"own": {"estimator": "mine.Broken"}}}),
        "--cores",
        1,
        fails=True,
    )
    assert "learners.own: Broken failed" in output
    assert "the licence has run out" in output
    assert "Traceback" not in output
    assert not estimates_path("broken").exists()


def test_a_users_file_in_the_way_stops_the_run_before_any_job(folder):
    layout.RESULTS.mkdir()
    layout.CLAIMS.write_text("mine")
    output = bagstudy("run", write_study("line", LINE), "--cores", 1, "--forceall", fails=True)
    assert output.splitlines()[-1].startswith("Error: this run would have to replace results/claims.csv")
    assert [path.read_text() for path in layout.RESULTS.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["bad.yaml"], "bad.yaml: replicates: should be at least 2"),
        (["none.yaml"], "no such study file"),
        (["--config", "study=bad.yaml"], "Did you mean 'studies'"),
    ],
)
def test_a_mistake_is_one_message_before_any_job(folder, arguments, words):
    write_study("bad", LINE | {"replicates": 1})
    output = bagstudy("run", *arguments, "--cores", 1, fails=True)
    assert words in output.splitlines()[-1]
    assert "Traceback" not in output
    assert not layout.RESULTS.exists()
