"""Starts the jobs of a run on one machine as copies of a process that has loaded their code already.

Importing takes longer than most jobs of a small study. Each job is still a process of its own, with the
arguments, the variables and the log that Snakemake gave it. Only on Linux is it safe to copy such a process.
"""

import gc
import marshal
import os
import select
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

ADDRESS = "BAGSTUDY_JOB_SERVER"  # the variable by which a job finds the server
FRESH = "BAGSTUDY_FRESH_JOBS"  # the variable by which a user has each job start from nothing
_FITTING = "bagstudy.pipeline.fit_steps"
# What simulations need, which the server imports until the run has said what it needs.
SIMULATING = ["bagstudy.sources.populations.designed", "scipy.stats"]


def delegate(module: str, name: str) -> NoReturn:
    """Have the server do this process's job, and end as that job ends."""
    status = b""
    with socket.socket(socket.AF_UNIX) as server, suppress(OSError):
        server.connect(f"\0{os.environ[ADDRESS]}")
        socket.send_fds(server, [b"."], [1, 2])
        server.sendall(marshal.dumps((module, name, sys.argv, os.getcwd(), dict(os.environ))))
        server.shutdown(socket.SHUT_WR)
        status = server.recv(1)
    if not status:
        sys.exit("Error: this job crashed or was killed, as happens when the machine runs out of memory.")
    os._exit(status[0])


def serve(perform: Callable[[str, str], int]) -> NoReturn:
    parent, descriptor = sys.argv[1:]
    end_with(int(parent))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for Snakemake and the jobs
    gc.disable()
    jobs: set[int] = set()

    def end(*_: object) -> NoReturn:
        """A job's time counts toward the run's, as `time` shows it, only if the job is waited for."""
        for job in jobs:
            with suppress(ChildProcessError):
                if not os.waitpid(job, os.WNOHANG)[0]:
                    os.kill(job, signal.SIGKILL)
                    os.waitpid(job, 0)
        os._exit(0)

    signal.signal(signal.SIGTERM, end)
    listener = socket.socket(fileno=int(descriptor))
    is_loaded = _load_kernels()
    for module in SIMULATING:
        if not select.select([sys.stdin], [], [], 0)[0]:
            _import(module)
    ahead = marshal.load(sys.stdin.buffer)
    while True:
        if select.select([listener], [], [], 0 if ahead else 0.1)[0]:
            with listener.accept()[0] as client, suppress(OSError, EOFError):
                if _is_our_user(client):
                    is_loaded = is_loaded or _load_kernels()
                    jobs.add(_start(client, listener, perform))
        elif ahead:
            _import(ahead.pop(0))
        jobs -= {job for job in jobs if os.waitpid(job, os.WNOHANG)[0]}


def _is_our_user(client: socket.socket) -> bool:
    """An abstract address has no permissions that would keep others out."""
    _, user, _ = memoryview(client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)).cast("I")
    return user == os.geteuid()


def _start(client: socket.socket, listener: socket.socket, perform: Callable[[str, str], int]) -> int:
    """Returns the job's process number."""
    _, outputs, *_ = socket.recv_fds(client, 1, 2)
    with client.makefile("rb") as request:
        module, name, arguments, folder, variables = marshal.loads(request.read())
    _import(module)
    gc.freeze()  # a job's collector would touch, and so copy, every page
    server = os.getpid()
    if job := os.fork():
        for output in outputs:
            os.close(output)
        return job
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        end_with(server)
        listener.close()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for number, output in enumerate(outputs, start=1):
            os.dup2(output, number)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(variables)
        sys.argv = arguments
        if random := sys.modules.get("numpy.random"):
            random.seed()  # an estimator without a seed must not draw the same numbers in every job
        gc.enable()
        client.sendall(bytes([perform(module, name)]))
    finally:
        os._exit(0)


def _import(module: str) -> None:
    with suppress(Exception):  # the job that needs it tries again, and reports the error
        import_module(module)


def _load_kernels() -> bool:
    """Whether the machine code of the trees is in this process now. A job must have compiled it first."""
    with suppress(Exception):
        return import_module(_FITTING).load_kernels()
    return False


def end_with(parent: int) -> None:
    """Have the system kill this process when its parent dies, so that a killed run leaves nothing running."""
    import ctypes

    ctypes.CDLL(None).prctl(1, int(signal.SIGKILL))  # PR_SET_PDEATHSIG
    if os.getppid() != parent:
        os._exit(1)
