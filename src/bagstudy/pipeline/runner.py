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
    """How many threads this job may use. Snakemake sets the variable from the rule's `threads`."""
    return int(os.environ.get("OMP_NUM_THREADS", 1))


def run(module: str, name: str) -> None:
    """Call a step. The command line holds the run's folder, and then the step's arguments."""
    gc.set_threshold(100_000)  # imports and steps make many small objects, and next to no cycles
    step = getattr(import_module(module), name)
    started = time.process_time()
    try:
        os.chdir(sys.argv[1])
        step(*sys.argv[2:])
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
