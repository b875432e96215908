"""How long a run will still take: each job's expected time, corrected by how long those before it took."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple

TRUST = 3.0  # seconds of measured work that count for as much as the expectation
COMPILING = 25.0  # seconds, where the machine code is not at hand
LOADING = 2.5  # seconds within which it has been found otherwise


class Work(NamedTuple):
    rule: str
    kind: Hashable  # jobs of one kind are expected too long or too short by about the same factor
    seconds: float


class TimeLeft:
    def __init__(self, work: Mapping[Hashable, Work], slots: int) -> None:
        """`slots` is how many jobs can run at once."""
        self.waiting, self.slots = dict(work), slots
        self.started: dict[Hashable, float] = {}
        self.expected: dict[Hashable, float] = defaultdict(float)  # of the finished jobs, by kind
        self.taken: dict[Hashable, float] = defaultdict(float)

    def start(self, job: Hashable, now: float) -> None:
        self.started[job] = now

    def finish(self, job: Hashable, now: float) -> None:
        work, start = self.waiting.pop(job, None), self.started.pop(job, now)
        if work and work.rule != "compile_kernels":
            self.expected[work.kind] += work.seconds
            self.taken[work.kind] += now - start

    def seconds(self, now: float) -> float:
        """The rules follow each other, and the jobs of one rule share the slots."""
        overall = (sum(self.taken.values()) + TRUST) / (sum(self.expected.values()) + TRUST)
        by_rule = defaultdict(list)
        for job, (rule, kind, seconds) in self.waiting.items():
            spent = now - self.started.get(job, now)
            whole = seconds * (self.taken[kind] + overall) / (self.expected[kind] + 1)
            if rule == "compile_kernels" and spent > LOADING:
                whole = COMPILING
            by_rule[rule].append(max(whole - spent, spent / 4))  # a late job is seldom about to end
        return sum(max(sum(left) / self.slots, *left) for left in by_rule.values())


def in_words(seconds: float) -> str:
    """No finer than it can be known."""
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    count, unit = (round(seconds / 60), "minute") if seconds < 5400 else (round(seconds / 3600), "hour")
    return f"{count} {unit}{'s' * (count > 1)}"
