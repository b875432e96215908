"""Runs that are killed, fail or are refused."""

import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import psutil
import pytest
from running import BAGSTUDY, LINE, bagstudy, estimates_path, run_steps, tables_only, write_study

from bagstudy import storage
from bagstudy.errors import StudyError
from bagstudy.pipeline import job_server, layout, lock, ownership, terminal

pytestmark = pytest.mark.slow

TWO = LINE | {"learners": {"tree": {"max_depth": 2}, "stump": {"max_depth": 1}}}


def run_until(words):
    """Kills the run's own process group as soon as it prints these words."""
    command = [*BAGSTUDY, "run", "two.yaml", "--cores", "1", "--verbose"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as run:
        try:
            assert any(words in line for line in run.stderr), f"the run ended before {words!r}"
            if words == "Fitting members":
                os.killpg(run.pid, signal.SIGSTOP)
                refusal = bagstudy("run", "two.yaml", "--cores", 1, fails=True).splitlines()[-1]
                assert refusal.startswith(f"Error: another run is at work in this folder (process {run.pid}")
        finally:
            os.killpg(run.pid, signal.SIGKILL)


def finished_work():
    return {path: path.stat().st_mtime_ns for path in layout.FITS.glob("*/*.scores")}


def test_a_second_run_is_refused_and_a_killed_one_resumes_to_the_same_bytes(
    folder, tmp_path_factory, monkeypatch
):
    write_study("two", TWO)
    for moment in ("Fitting members", "(Rule: score)", "Summarising", "Drawing the figures of two"):
        before = finished_work()
        run_until(moment)
        assert before.items() <= finished_work().items()
    assert "Fitting" not in bagstudy("run", "two.yaml", "--cores", 1, "--verbose")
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
    ownership.publish(layout.REPORT, b"an earlier report")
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
    assert output.endswith("reports/report.html is from an earlier run.\n")
    assert len(output.splitlines()) < 10
    assert not estimates_path("broken").exists()


SLEEPER = """
import os, time
from sklearn.dummy import DummyRegressor

class Sleeper(DummyRegressor):
    def fit(self, x, y, sample_weight=None):
        if len(y) == 61:  # in a job, and not in the check that comes before
            print(os.getpid(), file=open("asleep", "w"), flush=True)
            while not os.path.exists("go"):
                time.sleep(0.05)
        return super().fit(x, y)
"""


@pytest.mark.parametrize("fresh", ["", "1"])
def test_no_job_of_a_killed_run_works_beside_the_next_run(folder, monkeypatch, fresh):
    """A job that the server started dies with the run. One that started afresh is waited for."""
    monkeypatch.setenv(job_server.FRESH, fresh)
    Path("mine.py").write_text(SLEEPER)
    write_study("slow", LINE | {"train_sizes": [61], "learners": {"own": {"estimator": "mine.Sleeper"}}})
    command = [*BAGSTUDY, "run", "slow.yaml", "--cores", "1", "--until", "fit_single"]
    try:
        with subprocess.Popen(command) as run:
            while run.poll() is None and not (Path("asleep").exists() and Path("asleep").read_text()):
                time.sleep(0.05)
            run.kill()
        job = psutil.Process(int(Path("asleep").read_text())) if fresh or sys.platform != "linux" else None
        with subprocess.Popen([*command, "--verbose"], stderr=subprocess.PIPE, text=True) as run:
            first = next(line for line in run.stderr if line.startswith(("Waiting for jobs", "Building DAG")))
            was_alive = bool(job and job.is_running())
            Path("go").touch()
            run.communicate()
    finally:
        Path("go").touch()
    assert first.startswith("Waiting for jobs") == was_alive == bool(job)
    assert run.returncode == 0


@pytest.mark.parametrize("is_alive", [True, False])
def test_a_run_on_another_machine_is_known_by_its_signs_of_life(folder, monkeypatch, is_alive):
    """As on a shared file system whose locks stay on each machine."""
    monkeypatch.setattr(lock, "BEAT", 0.04)
    monkeypatch.setattr(lock.fcntl, "flock", lambda *_: None)
    with ExitStack() as stack:
        with monkeypatch.context() as elsewhere:
            elsewhere.setattr(lock.socket, "gethostname", lambda: "login2")
            stack.enter_context(lock.one_run(folder))
        if is_alive:
            monkeypatch.setattr(lock, "SILENT_BEATS", 500)
            with pytest.raises(StudyError, match="on login2"), lock.one_run(folder):
                pass
            return
        last_sign = layout.RUN_LOCK.read_text()
    layout.RUN_LOCK.write_text(last_sign)
    with lock.one_run(folder):
        assert "login2" not in layout.RUN_LOCK.read_text()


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


@pytest.mark.parametrize("arguments", [["line.yaml", "--dry-run"], ["absent.yaml"]])
def test_a_run_that_starts_no_job_leaves_no_process(folder, arguments):
    write_study("line", LINE)
    subprocess.run([*BAGSTUDY, "run", *arguments, "--cores", "1"], capture_output=True, check=False)
    here = [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == os.getcwd()]
    assert [each.pid for each in here] == [os.getpid()]


@pytest.mark.skipif(sys.platform != "linux", reason="the job server marks the moment")
def test_ctrl_c_before_the_first_job_is_no_crash(folder):
    write_study("line", LINE)
    command = [*BAGSTUDY, "run", "line.yaml", "--cores", "1"]
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores it
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heeding
    ) as run:
        while not psutil.Process(run.pid).children():
            time.sleep(0.005)
        os.killpg(run.pid, signal.SIGINT)
        said = run.communicate()[1]
    assert (run.returncode, said.strip()) == (1, terminal.STOPPED)
