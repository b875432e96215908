"""Files that jobs hand to each other. A file has its final name only once it is whole."""

import os
import pickle
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

cpu_seconds = 0.0  # that this process has spent on records and cached machine code, for its log


def timed(move: Callable[..., Any], *arguments: object) -> Any:
    global cpu_seconds
    start = time.thread_time()
    result = move(*arguments)
    cpu_seconds += time.thread_time() - start
    return result


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """As `writing`, for a folder that does not exist yet."""
    partial = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        yield partial
        os.replace(partial, folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def write_bytes(path: Path, content: bytes) -> None:
    with writing(path) as file:
        file.write(content)


def write_records(path: Path, records: Iterable[object]) -> None:
    """Write records as they come, so that a job holds one at a time."""
    with writing(path) as file:
        for record in records:
            timed(pickle.dump, record, file, 5)


def read_records(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        while file.peek(1):
            yield timed(pickle.load, file)


def save(path: Path, record: object) -> None:
    write_records(path, [record])


def load(path: Path) -> Any:
    return next(read_records(path))
