"""Runs one step as a process: arguments in, a plain message on failure, and its use of the machine last."""

import gc
import os
import resource
import sys
import time
from importlib import import_module

from bagstudy import storage
from bagstudy.errors import StudyError


def threads() -> int:
    """Those that the job was given."""
    return int(os.environ.get("OMP_NUM_THREADS", 1))


def run(module: str, name: str) -> None:
    """Calls a step with the command line's arguments; those that it types as paths become paths."""
    gc.set_threshold(100_000)  # imports and steps make many small objects, and next to no cycles
    step = getattr(import_module(f"bagstudy.pipeline.{module}"), name)
    started = time.process_time()
    kinds = [kind for parameter, kind in step.__annotations__.items() if parameter != "return"]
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
    print(f"{name} used", *(f"{what}={value:.2f}" for what, value in used.items()), flush=True)
    os._exit(0)  # all is written, and taking the interpreter apart costs a tenth of a short job
