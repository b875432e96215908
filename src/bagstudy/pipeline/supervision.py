"""What surrounds Snakemake's work in a run: the lock, the screen, and the last words."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from bagstudy import patches, slurm
from bagstudy.errors import StudyError
from bagstudy.pipeline import layout, lock, ownership, progress, terminal
from bagstudy.pipeline.job_launch import JobServer
from bagstudy.pipeline.plan import Plan
from bagstudy.pipeline.screen import Screen


@contextmanager
def supervised(workflow: Any, plan: Plan, server: JobServer, is_local: bool) -> Iterator[None]:
    if not is_local:
        server.stop()
    screen = Screen(lambda: (progress.expected(plan, workflow.dag.needrun_jobs()), patches.slots(workflow)))
    if is_brief := bool(os.environ.pop(terminal.BRIEF, None)):
        patches.replace_screen_log(screen)
    try:
        with ExitStack() as stack:
            if is_brief:
                stack.callback(screen.end)
            if is_locked := patches.take_over_locking(workflow):
                stack.enter_context(lock.one_run(plan.root))
            stack.enter_context(slurm.keeping_track(is_local))
            if is_locked:
                lock.wait_for_jobs(plan.root)
            if is_local:
                ahead = [] if plan.report_is_current() else plan.modules_ahead()
                stack.enter_context(server.serving(ahead))
            yield
    except StudyError as error:
        sys.exit(f"Error: {error}")
    except (Exception, KeyboardInterrupt) as error:
        screen.interrupted |= isinstance(error, KeyboardInterrupt)
        lines = screen.failure() * is_brief + earlier_report(plan.root) * (not plan.report_is_current())
        print(*map(terminal.printable, lines), sep="\n", end="\n" * bool(lines), file=sys.stderr)
        if isinstance(error, KeyboardInterrupt):
            sys.exit(1)
        raise
    if plan.report_is_current():
        sys.stderr.flush()
        answer = (plan.root / layout.LAST_WORDS).read_text(encoding="utf-8")
        text = terminal.wrapped(f"\n{answer}\n\n{_where(plan)}\n")
        sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "replace"))
        sys.stdout.buffer.write(os.fsencode((plan.root / layout.REPORT).resolve()) + b"\n")
        sys.stdout.flush()


def _where(plan: Plan) -> str:
    own = ", ".join(str(plan.root / path) for path in plan.own_reports.values())
    if len(plan.studies) == 1 and own:
        return f"The report is kept as {own}, and until the next run it is also:"
    return f"Each of your studies keeps its own report: {own}.\n" * bool(own) + "The report of this run is:"


def earlier_report(root: Path) -> list[str]:
    """A warning for after a failure, if there is a report that could be taken for this run's."""
    report = root / layout.REPORT
    is_there = report.exists() and not ownership.is_foreign(report)
    return [f"This run wrote no report. {report} is from an earlier run."] * is_there
