"""The parts of the two documents that a study file can stand for, by its key `reproduces`."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Part(NamedTuple):
    document: Literal["detra", "slides"]
    halves: bool = False  # whether its claims set the even replicates against the odd ones


PARTS = {
    "detra_example": Part("detra", halves=True),
    "learner_comparison": Part("detra"),
    "illustration": Part("slides"),
    "stumps": Part("slides"),
    "friedman_hall": Part("slides"),
}


def documents_of(parts: Iterable[str]) -> set[str]:
    return {PARTS[part].document for part in parts}
