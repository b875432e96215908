"""One run at a time in a folder. The system releases these locks when their process dies, however it dies."""

import fcntl
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bagstudy.errors import StudyError
from bagstudy.pipeline import layout

BEAT = 2.0  # seconds between a live run's signs of life
SILENT_BEATS = 5  # after which a run on another machine counts as dead


@contextmanager
def one_run(root: Path) -> Iterator[None]:
    """Some shared file systems keep locks on each machine apart, or have none. So a run also writes its
    machine's name and the time into the file, again and again, and empties it when it ends."""
    path, host = root / layout.RUN_LOCK, socket.gethostname()
    with _opened(path) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            settled = {"", host}
        except BlockingIOError:
            raise _refusal(path) from None
        except OSError:
            settled = {""}
        if (before := path.read_text()).partition("\n")[0] not in settled:
            print("Checking whether the last run in this folder is still alive.", file=sys.stderr)
            for _ in range(4 * SILENT_BEATS):
                time.sleep(BEAT / 4)
                if path.read_text() not in (before, ""):
                    raise _refusal(path)
        with _beating(file, host):
            yield


def note_job(root: Path) -> None:
    """Until this process ends, no later run starts any job: the two might write the same file."""
    with suppress(OSError):
        fcntl.flock(os.open(root / layout.JOBS_LOCK, os.O_RDONLY), fcntl.LOCK_SH)


def wait_for_jobs(root: Path) -> None:
    with _opened(root / layout.JOBS_LOCK) as file, suppress(OSError):
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("Waiting for jobs that have outlived an earlier run in this folder.", file=sys.stderr)
            fcntl.flock(file, fcntl.LOCK_EX)


@contextmanager
def _beating(file: int, host: str) -> Iterator[None]:
    ended = threading.Event()

    def sign() -> None:
        with suppress(OSError):  # a full disk is for the jobs to report
            os.ftruncate(file, os.pwrite(file, f"{host}\n{os.getpid()}\n{time.time():.3f}\n".encode(), 0))
            os.fsync(file)

    def beat() -> None:
        while not ended.wait(BEAT):
            sign()

    sign()
    (heart := threading.Thread(target=beat, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        heart.join()
        os.ftruncate(file, 0)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    path.parent.mkdir(parents=True, exist_ok=True)
    file = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        yield file
    finally:
        os.close(file)


def _refusal(path: Path) -> StudyError:
    host, process, *_ = [*path.read_text().split("\n"), ""]
    who = f" (process {process} on {host})" if process else ""
    return StudyError(
        f"another run is at work in this folder{who}. Wait until it ends, or stop it, or use another folder."
    )
