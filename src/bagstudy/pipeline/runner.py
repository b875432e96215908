"""Runs one step as a process: arguments in, a plain message on failure, and its use of the machine last."""

import gc
import os
import resource
import sys
import time
from importlib import import_module
from pathlib import Path

from bagstudy.pipeline import job_server, lock


def threads() -> int:
    """How many threads this job may use. Snakemake sets the variable from the rule's `threads`."""
    return int(os.environ.get("OMP_NUM_THREADS", 1))


def run(module: str, name: str) -> None:
    """Call a step. The command line holds the run's folder, and then the step's arguments."""
    lock.note_job(Path(sys.argv[1]))
    if job_server.ADDRESS in os.environ:
        try:
            job_server.delegate(module, name)
        except KeyboardInterrupt:
            sys.exit(1)  # the job got it too, and says so
    os._exit(perform(module, name))  # taking the interpreter apart costs a tenth of a short job


def perform(module: str, name: str) -> int:
    """Returns the exit status, once all is written."""
    import faulthandler  # a job that is handed to the server needs none of these
    import traceback

    from bagstudy import storage
    from bagstudy.errors import StudyError

    faulthandler.enable()
    storage.cpu_seconds = 0.0  # the server may have loaded machine code
    gc.set_threshold(100_000)  # imports and steps make many small objects, and next to no cycles
    try:
        step = getattr(import_module(module), name)
        started = time.process_time()
        os.chdir(sys.argv[1])
        step(*sys.argv[2:])
    except (StudyError, OSError) as error:
        return _end(1, f"Error: {error}")
    except MemoryError:
        return _end(1, "Error: this job ran out of memory. Give it more, or make the study's sizes smaller.")
    except KeyboardInterrupt:
        return _end(1, "This job was interrupted.")
    except BaseException:
        return _end(1, traceback.format_exc())
    own, helpers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    megabytes = own.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    used = {
        "cpu": time.process_time() + helpers.ru_utime + helpers.ru_stime,
        "starting": started,
        "files": storage.cpu_seconds,
        "megabytes": megabytes,
    }
    return _end(0, " ".join([f"{name} used", *(f"{what}={value:.2f}" for what, value in used.items())]))


def _end(status: int, last_line: str) -> int:
    sys.stdout.flush()
    print(last_line, file=sys.stderr, flush=True)
    return status
