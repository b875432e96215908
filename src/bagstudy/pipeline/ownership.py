"""Which files are bagstudy's own. It replaces and deletes no others.

Each file that it writes for users gets a receipt with the digest of its content. Receipts stand in a hidden
folder beside the files, so they outlast the work folder, and move with the results.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from bagstudy import storage
from bagstudy.errors import StudyError
from bagstudy.pipeline import layout

FIGURE_LIST = layout.FIGURES / ".written"  # format 1 has no receipts, but lists its figures here
_FORMAT_1_STARTS = {  # and its other files are known by how they start
    "estimates.csv": b"scenario,train_size,learner,model,replace,fraction,g,trees,measure,estimate,se,format",
    "claims.csv": b"id,case,verdict,estimate,se,lower,upper,margin,comparison,kind,comparisons,",
    "comparisons.csv": b"id,case,verdict,estimate,se,lower,upper,margin,comparison,format_version\n",
    "functionals.csv": b"functional,n,replace,fraction,g,measure,estimate,se,format_version\n",
    "bootstrap.csv": b"n,formula,estimate,se,format_version\n",
}
_FORMAT_1_MARKS = {  # or by what they hold
    "report.html": [b'<p class="kicker">bagstudy report</p>'],
    "predictions.parquet": [b"chosen_single", b"chosen_bag", b"format_version"],
}


def publish(path: Path, content: bytes) -> None:
    _add_digest(_receipt(path), _digest(content))
    storage.write_bytes(path, content)


@contextmanager
def scored_file(path: Path) -> Iterator[BinaryIO]:
    """A file for `bagstudy predict` to fill. Its receipts are apart, so it replaces no study's result."""
    receipt = _receipt(path).with_suffix(".scored")

    def check() -> None:
        is_own = path.is_file() and not path.is_symlink() and receipt.exists()
        if os.path.lexists(path) and not (is_own and _file_digest(path) in receipt.read_bytes().split()):
            raise StudyError(
                f"{path} exists, and bagstudy predict did not write it, or it was changed since. Nothing was "
                "touched. Move that file, or name another --output."
            )

    check()
    with storage.writing(path) as file:
        yield file
        file.flush()
        check()
        _add_digest(receipt, _file_digest(Path(file.name)))


def _add_digest(receipt: Path, digest: bytes) -> None:
    """The receipt comes first and keeps the digest before, so that a kill leaves no file without one."""
    earlier = receipt.read_bytes().split()[-1:] if receipt.exists() else []
    storage.write_bytes(receipt, b"\n".join([*earlier, digest]))


def withdraw(path: Path) -> None:
    """Delete the file if it is bagstudy's."""
    if not is_foreign(path):
        path.unlink(missing_ok=True)
        _receipt(path).unlink(missing_ok=True)


def is_foreign(path: Path) -> bool:
    """Whether something stands here that bagstudy did not write, or that was changed since."""
    if path.is_symlink() or not path.is_file():
        return os.path.lexists(path)
    content, listing = path.read_bytes(), path.with_name(FIGURE_LIST.name)
    if _receipt(path).exists():
        return _digest(content) not in _receipt(path).read_bytes().split()
    if path.name in _FORMAT_1_STARTS:
        return not content.startswith(_FORMAT_1_STARTS[path.name])
    if path.name in _FORMAT_1_MARKS:
        return not all(mark in content for mark in _FORMAT_1_MARKS[path.name])
    return not (listing.is_file() and path.name in listing.read_text(encoding="utf-8").splitlines())


def _receipt(path: Path) -> Path:
    return path.parent / ".receipts" / f"{path.name}.sha256"


def _file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
