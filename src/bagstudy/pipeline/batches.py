"""Cutting large work into batches, and bundling small work. No result depends on how that is done."""

import math
from collections.abc import Iterator, Mapping

from bagstudy.pipeline.batch_files import Piece
from bagstudy.pipeline.cost import MB, Cost

DISK = 450 * MB  # the most that a batch's intermediates should hold
SHORTEST, LONGEST = 5, 60  # seconds of work that a batch aims at
MOST = 16  # batches per learner, where the disk allows
MOST_ESTIMATORS = 8  # in a bundle, since their time is only guessed


def seconds_per_batch(total_seconds: float, cores: int | None) -> float:
    """Long enough to be worth starting, and on one machine short enough to keep its cores busy."""
    return (
        LONGEST if cores is None or cores == 1 else min(max(total_seconds / (3 * cores), SHORTEST), LONGEST)
    )


def most_units(cost: Cost) -> int:
    return max(1, int(DISK / cost.disk))


def cut(units: int, cost: Cost, seconds: float, done: list[range]) -> list[range]:
    """Keep the batches that are finished, and cut the rest along an even grid."""
    largest = min(most_units(cost), max(seconds / cost.seconds, units / MOST, 1))
    size = math.ceil(units / math.ceil(units / math.floor(largest)))
    finished = {batch.start: batch for batch in sorted(done, key=len) if batch.stop <= units}
    batches, start = [], 0
    while start < units:
        stop = min(start - start % size + size, units, *(later for later in finished if later > start))
        batches.append(finished.get(start, range(start, stop)))
        start = batches[-1].stop
    return batches


def bundle(
    pieces: list[Piece], costs: Mapping[str, Cost], seconds: float, cores: int | None
) -> Iterator[list[Piece]]:
    """Pieces that are too short for jobs of their own share them, in even bundles, one or more per core.

    Rivals stay apart: they are few, and often slow.
    """
    loads = {}  # each as a share of a full batch
    for piece in pieces:
        cost = costs[piece.job]
        learner, work = cost.job.learner, cost.seconds_of(piece.units)
        if learner.is_rival or work >= min(SHORTEST, seconds / 2):
            yield [piece]
        else:
            least = 0 if learner.compiled else 1 / MOST_ESTIMATORS
            loads[piece] = max(work / seconds, cost.disk_of(piece.units) / DISK, least)
    total = sum(loads.values())
    even = total / max(math.ceil(total), cores or 1)
    held: list[Piece] = []
    load = 0.0
    for piece, more in loads.items():
        if held and (load + more / 2 > even or load + more > 1):
            yield held
            held, load = [], 0.0
        held.append(piece)
        load += more
    if held:
        yield held
