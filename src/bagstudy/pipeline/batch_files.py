"""The files of a batch.

A batch is one job of each fitting rule. It is made of pieces, each of which is one learner on some replicates
or folds of one source. Most batches have one piece, and are named by it. Small pieces are bundled, so that
they share the start of those jobs. Each file of a batch has a section of records for each piece.
"""

import hashlib
import pickle
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bagstudy import storage
from bagstudy.pipeline import layout

RESULTS = ("bags", "scores")  # the kinds of file that a finished batch keeps
_BUNDLE = "-b-"  # stands in a bundle's key, between its study's prefix and a digest
_OFFSET = 8  # bytes before each section, which say where it ends


class Piece(NamedTuple):
    job: str
    units: range


class Batch(NamedTuple):
    key: str  # of its one piece's job, or of the list of its pieces
    units: range  # of that piece, or the numbers of the pieces

    @classmethod
    def named(cls, key: str, name: str) -> "Batch":
        return cls(key, layout.batch_range(name))

    @classmethod
    def of(cls, pieces: Sequence[Piece]) -> "Batch":
        if len(pieces) == 1:
            return cls(*pieces[0])
        digest = hashlib.blake2b(repr(list(pieces)).encode(), digest_size=8).hexdigest()
        return cls(pieces[0].job.partition("-")[0] + _BUNDLE + digest, range(len(pieces)))

    @property
    def is_bundle(self) -> bool:
        return _BUNDLE in self.key

    def pieces(self, root: Path = Path()) -> list[Piece]:
        return storage.load(root / layout.SPECS / self.key) if self.is_bundle else [Piece(*self)]

    def file(self, kind: str) -> Path:
        return layout.FITS / self.key / f"{layout.batch_name(self.units)}.{kind}"


class Place(NamedTuple):
    batch: Batch
    section: int


def finished(prefix: str, root: Path = Path()) -> dict[Piece, Place]:
    """Where the results of a study's pieces are. Of two results of one piece, the later counts."""
    scored = sorted(
        (root / layout.FITS).glob(f"{prefix}-*/[0-9]*.scores"), key=lambda p: (p.stat().st_mtime, p)
    )
    return {
        piece: Place(batch, section)
        for batch in (Batch.named(path.parent.name, path.stem) for path in scored)
        if (root / batch.file("bags")).exists() and (root / layout.SPECS / batch.key).exists()
        for section, piece in enumerate(batch.pieces(root))
    }


def write(path: Path, sections: Iterable[Iterable[object]]) -> None:
    """Records are written as they come, so that a job holds one at a time."""
    with storage.writing(path) as file:
        for records in sections:
            start = file.tell()
            file.write(bytes(_OFFSET))
            for record in records:
                storage.timed(pickle.dump, record, file, 5)
            end = file.tell()
            file.seek(start)
            file.write(end.to_bytes(_OFFSET))
            file.seek(end)


def read(path: Path, section: int) -> Iterator[Any]:
    with path.open("rb") as file:
        for _ in range(section):
            file.seek(int.from_bytes(file.read(_OFFSET)))
        end = int.from_bytes(file.read(_OFFSET))
        while file.tell() < end:
            yield storage.timed(pickle.load, file)
