"""Starts and stops a run's job server, whose own code is in `job_server.py`."""

import atexit
import marshal
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bagstudy.pipeline.job_server import ADDRESS, FRESH

# Libraries read these as they are imported, and a thread that they started then would not be copied.
_THREADS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "GOTO_NUM", "NUMBA_NUM", "POLARS_MAX")
_SERVE = "from bagstudy.pipeline import job_server, runner; job_server.serve(runner.perform)"


class JobServer:
    """It starts at once, so that it imports what most runs need while this one is being planned."""

    def __init__(self) -> None:
        self.address, self.process = f"bagstudy-{os.urandom(16).hex()}", None
        if sys.platform != "linux" or os.environ.get(FRESH):
            return
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(f"\0{self.address}")  # an abstract address, which leaves no file behind
            listener.listen(socket.SOMAXCONN)
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _SERVE, str(os.getpid()), str(listener.fileno())],
                pass_fds=[listener.fileno()],
                env=os.environ | {f"{library}_THREADS": "1" for library in _THREADS},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        atexit.register(self.stop)

    @contextmanager
    def serving(self, modules: list[str]) -> Iterator[None]:
        """`modules` are imported ahead of the jobs that need them, in this order."""
        if self.process and self.process.stdin:
            with suppress(BrokenPipeError), self.process.stdin as pipe:  # if it has died, each job says so
                pipe.write(marshal.dumps(modules))
            os.environ[ADDRESS] = self.address
        try:
            yield
        finally:
            os.environ.pop(ADDRESS, None)
            self.stop()

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            with process:
                process.terminate()


_early: dict[tuple[str | None, ...], JobServer] = {}


def _caches() -> tuple[str | None, ...]:
    """Where a server that started now would keep machine code."""
    return os.environ.get("XDG_CACHE_HOME"), os.environ.get("NUMBA_CACHE_DIR")


def start_early() -> None:
    """Start a server even before Snakemake is imported."""
    _early[_caches()] = JobServer()


def take() -> JobServer:
    """The server that was started early, or else a new one."""
    return _early.pop(_caches(), None) or JobServer()
