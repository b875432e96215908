"""What `bagstudy run` shows in place of Snakemake's log: how far the run has come, and why it failed."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

from bagstudy.pipeline import terminal
from bagstudy.pipeline.time_left import TimeLeft, Work, in_words

QUIET_SECONDS = 10  # at least, between two lines where there is no terminal
LOG_LINES = 6  # of a failed job's log
MOST_CAUSES = 3
# Snakemake's ways to say that a job failed, none of which says why.
_NO_CAUSE = (
    "Exiting because a job execution failed",
    "At least one job did not complete",
    "CalledProcessError in file",
    "For further error details",
)


class Screen(logging.Handler):
    """Follows the events of Snakemake's log. `expect` is asked once Snakemake knows what it will run."""

    def __init__(self, expect: Callable[[], tuple[Mapping[Hashable, Work], int]]) -> None:
        super().__init__()
        self.expect, self.left = expect, TimeLeft({}, 1)
        self.began = self.last_line = time.monotonic()
        self.share = self.last_share = 0.0
        self.doing: dict[int, str] = {}  # the message of each job that has started and not succeeded
        self.failed: dict[int, list[str]] = {}  # their logs
        self.error = ""  # the last that is no job's own, such as a cluster's refusal of the last retry
        self.interrupted = False
        self.ended = threading.Event()

    def emit(self, record: Any) -> None:
        match getattr(record, "event", None):
            case LogEvent.RUN_INFO:
                self.left, self.began = TimeLeft(*self.expect()), time.monotonic()
                threading.Thread(target=self._keep_showing, daemon=True).start()
            case LogEvent.JOB_INFO:
                self.left.start(record.jobid, time.monotonic())
                self.doing[record.jobid] = record.rule_msg or record.rule_name
            case LogEvent.JOB_FINISHED:
                self.left.finish(record.job_id, time.monotonic())
                self.doing.pop(record.job_id, None)
                self.failed.pop(record.job_id, None)
            case LogEvent.JOB_ERROR:
                self.failed[record.jobid] = record.log
            case LogEvent.GROUP_ERROR:
                pass  # each of its jobs follows
            case _:
                self._note(str(record.msg).strip(), record.levelno)

    def _note(self, message: str, level: int) -> None:
        self.interrupted |= message.startswith(("Terminating processes on user", "Will exit after finishing"))
        if level < logging.WARNING or any(words in message for words in _NO_CAUSE):
            return
        if level > logging.WARNING and not self.ended.is_set():
            self.error = message
        else:
            terminal.show("")
            print(message, file=sys.stderr)

    def _keep_showing(self) -> None:
        while not self.ended.wait(0.25 + len(self.left.waiting) / 5000):
            with self.lock:  # type: ignore[union-attr]
                if not self.ended.is_set():
                    self._show(time.monotonic())

    def _show(self, now: float) -> None:
        left, spent = self.left.seconds(now), now - self.began
        self.share = min(0.99, max(self.share, spent / (spent + left)))
        if sys.stderr.isatty():
            doing = next((text for job, text in self.doing.items() if job not in self.failed), "")
            terminal.show(f"{terminal.bar(self.share, 16)}  about {in_words(left)} left  {doing}")
        elif now - self.last_line >= QUIET_SECONDS and self.share - self.last_share >= 0.15:
            self.last_line, self.last_share = now, self.share
            print(f"{self.share:.0%} done, about {in_words(left)} left.", file=sys.stderr)

    def end(self) -> None:
        with self.lock:  # type: ignore[union-attr]
            self.ended.set()
            terminal.show("")

    def failure(self) -> list[str]:
        """The lines that say why the run failed. Many jobs may have failed for one cause."""
        if self.interrupted:
            return [terminal.STOPPED]
        causes: dict[str, list[str]] = {}
        for job, (log, *_) in ((job, logs) for job, logs in self.failed.items() if logs):
            if cause := _cause(Path(log)):
                where = [f"The job that failed: {self.doing.get(job, job)}", f"Its log: {log}"]
                causes.setdefault(cause, where)
        lines = [line for cause in list(causes)[:MOST_CAUSES] for line in (cause, *causes[cause])]
        if self.failed and not causes:
            lines.append(f"Error: this job did not finish: {self.doing.get(next(iter(self.failed)))}")
        return lines + [self.error] * bool(self.error)


def _cause(log: Path) -> str:
    """A step's own message in whole, or else the end of its log. Nothing if the step ended well."""
    text = log.read_text(errors="replace").strip() if log.is_file() else ""
    lines = text.splitlines()
    if not lines or " used cpu=" in lines[-1]:
        return ""
    if own := [at for at, line in enumerate(lines) if line.startswith("Error: ")]:
        return "\n".join(lines[own[-1] :][: 2 * LOG_LINES])
    return "\n  ".join(["Error: a job failed. Its log ends with:", *lines[-LOG_LINES:]])
