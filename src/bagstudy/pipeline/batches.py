"""Cutting replicates into batches. No result depends on the cuts, so they can follow the machine."""

import math

from bagstudy.pipeline.cost import MB, Cost

DISK = 450 * MB  # the most that a batch's intermediates should hold
SHORTEST, LONGEST = 5, 60  # seconds of work that a batch aims at
MOST = 16  # batches per learner, where the disk allows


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
