"""Runs one step as a process: arguments in, a plain message on failure, and its use of the machine last."""

import gc
import os
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

from bagstudy import storage
from bagstudy.errors import StudyError


def threads() -> int:
    """Those that the job was given."""
    return int(os.environ.get("OMP_NUM_THREADS", 1))


def run(step: Callable[..., None]) -> None:
    """Calls `step` with the command line's arguments; those that it types as paths become paths."""
    gc.set_threshold(100_000)  # steps make many small objects, and next to no cycles
    started = time.process_time()
    kinds = [kind for name, kind in step.__annotations__.items() if name != "return"]
    arguments = [kinds[min(i, len(kinds) - 1)](argument) for i, argument in enumerate(sys.argv[1:])]
    try:
        step(*arguments)
    except (StudyError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: this job ran out of memory. Give it more, or make the study's sizes smaller.")
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    used = {
        "cpu": time.process_time(),
        "starting": started,
        "files": storage.cpu_seconds,
        "megabytes": megabytes,
    }
    print(
        f"{Path(sys.argv[0]).stem} used", *(f"{name}={value:.2f}" for name, value in used.items()), flush=True
    )
    os._exit(0)  # all is written, and taking the interpreter apart costs a tenth of a short job
