"""Share a job's work between copies of its process, where the libraries at work hold the GIL."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor

from bagstudy.pipeline import job_server, runner
from bagstudy.threads import Result


def count() -> int:
    """How many this job may have. Only on Linux is it safe to copy a process."""
    return runner.threads() if sys.platform == "linux" else 1


def side_by_side(tasks: Sequence[Callable[[], Result]]) -> list[Result]:
    """Call it before any library has started a thread, since threads are not copied."""
    if min(count(), len(tasks)) == 1:
        return [task() for task in tasks]
    context, parent = multiprocessing.get_context("fork"), (os.getpid(),)
    with ProcessPoolExecutor(min(count(), len(tasks)) - 1, context, job_server.end_with, parent) as pool:
        others = [pool.submit(task) for task in tasks[1:]]
        return [tasks[0](), *(other.result() for other in others)]
