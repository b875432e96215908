"""The progress bar, the time left, and what jobs are copied from."""

import logging
import re
import subprocess
import sys
from pathlib import Path

import pytest
from running import LINE, plan, write_study
from snakemake_interface_logger_plugins.common import LogEvent
from tables import NUMBERS, noise, study

from bagstudy.pipeline.last_words import last_words
from bagstudy.pipeline.screen import Screen
from bagstudy.pipeline.time_left import TimeLeft, Work


def test_the_time_left_learns_that_the_machine_is_slow():
    """Twenty jobs that were expected to take 10 s take 30 s each, two at a time."""
    left = TimeLeft(dict.fromkeys(range(20), Work("fit", "fit", 10)), slots=2)
    assert left.seconds(0) == 100
    for job in range(4):
        left.start(job, 30 * (job // 2))
        left.finish(job, 30 * (job // 2) + 30)
    assert left.seconds(60) == pytest.approx(16 * 30 / 2, rel=0.05)


def tell(screen, event, **fields):
    screen.handle(logging.makeLogRecord({"event": event, **fields}))


def test_a_terminal_gets_one_line_that_fits_and_that_no_name_can_steer(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "70")
    screen = Screen(lambda: ({1: Work("fit", "fit", 120)}, 1))
    tell(screen, LogEvent.RUN_INFO)
    tell(screen, LogEvent.JOB_INFO, jobid=1, rule_msg="Fitting \x1b[2J\n" + "x" * 200)
    shown = ""
    while "Fitting" not in shown and not screen.ended.wait(0.05):
        shown += capsys.readouterr().err
    screen.end()
    line = shown.split("\r\x1b[K")[-1]
    assert re.fullmatch(r"\[ +\] +\d%  about 2 minutes left  Fitting  \[2J x+", line)
    assert len(line) == 69


def test_many_jobs_that_fail_alike_give_their_cause_once_and_a_retry_that_succeeds_gives_none(folder):
    screen = Screen(dict)
    for job, text in enumerate(["Error: too hot", "a warning\nError: too hot", "Error: by chance"]):
        Path(f"{job}.log").write_text(text)
        tell(screen, LogEvent.JOB_INFO, jobid=job, rule_msg=f"Job {job}")
        tell(screen, LogEvent.JOB_ERROR, jobid=job, log=[f"{job}.log"])
    tell(screen, LogEvent.JOB_FINISHED, job_id=2)
    assert screen.failure() == ["Error: too hot", "The job that failed: Job 0", "Its log: 0.log"]


def test_the_last_words_are_the_marked_sentences_as_text():
    page = '<p class="lead" data-answer>Use <b>a &lt; b</b>\n now.</p><p>Not data-answer this.</p>'
    assert last_words(page, {"a": page}) == "Use a < b now."
    both = last_words(f"<li data-finding>All hold.</li>{page}", {"a": page})
    assert both == "All hold.\n\na:\nUse a < b now."


@pytest.mark.skipif(sys.platform != "linux", reason="jobs are copied only on Linux")
def test_no_import_starts_a_thread_that_a_copied_job_would_wait_for(folder):
    table = study(noise(60), NUMBERS, {"folds": 2}) | {"rivals": {}}
    modules = plan(write_study("line", LINE), write_study("table", table)).modules_ahead()
    assert "bagstudy.learners.rivals.boosting" in modules
    code = f"import glob, {', '.join(modules)}\nfor f in glob.glob('/proc/self/task/*/comm'): print(*open(f))"
    names = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    helpers = (
        "jemalloc",
        "polars-ooc",
    )  # they only tidy memory and spilled files, and nothing waits for them
    assert len([name for name in names if not name.startswith(helpers)]) == 1
