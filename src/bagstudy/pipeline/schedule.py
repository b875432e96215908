"""The batches of one study: those that earlier runs have finished, and new ones for the rest."""

from collections import defaultdict
from pathlib import Path

from bagstudy import storage
from bagstudy.pipeline import batch_files, batches, layout
from bagstudy.pipeline.batch_files import Batch, Piece
from bagstudy.pipeline.study_plan import StudyPlan


class Schedule:
    def __init__(self, study: StudyPlan, seconds: float, cores: int | None, root: Path) -> None:
        """A batch aims at so many seconds. `cores` is None on a cluster."""
        self.root, self.places = root, batch_files.finished(study.prefix, root)
        done = defaultdict(list)
        for job, units in self.places:
            done[job].append(units)
        self.cuts = {
            job: batches.cut(study.units[job], cost, seconds, done[job]) for job, cost in study.costs.items()
        }
        kept, alike = defaultdict(list), defaultdict(list)
        for piece in (Piece(job, units) for job, cuts in self.cuts.items() for units in cuts):
            if piece in self.places:
                kept[self.places[piece].batch].append(piece)
            else:  # the pieces of a bundle go through the same rules, and read the same file
                spec = study.fits[piece.job]
                alike[spec.shared and spec.rows, bool(spec.job.bagging.resamples)].append(piece)
        self.kept = [sorted(pieces, key=lambda piece: self.places[piece].section) for pieces in kept.values()]
        new = [
            each for pieces in alike.values() for each in batches.bundle(pieces, study.costs, seconds, cores)
        ]
        self.batches = {Batch.of(pieces): pieces for pieces in (*self.kept, *new)}

    def prepare(self) -> None:
        """Write the list of each bundle's pieces, which its jobs will read.

        A finished bundle may hold pieces that the study has lost since. Its rules could not make it again, so
        the pieces that are still wanted are copied to a batch of their own.
        """
        for batch, pieces in self.batches.items():
            if batch.is_bundle and not (self.root / layout.SPECS / batch.key).exists():
                storage.save(self.root / layout.SPECS / batch.key, pieces)
        for pieces in self.kept:
            places, batch = [self.places[piece] for piece in pieces], Batch.of(pieces)
            for kind in batch_files.RESULTS * (places[0].batch != batch):
                sections = (batch_files.read(self.root / old.file(kind), at) for old, at in places)
                batch_files.write(self.root / batch.file(kind), sections)
