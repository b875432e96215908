"""Whether held-out periods differ from the rows that trained their models."""

from typing import NamedTuple

from bagstudy.measures.diagnostics import Cell
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CHOSEN_BAG, Model


class Drift(NamedTuple):
    period: str  # empty for a holdout
    actual: Estimate
    expected: float  # by the chosen bag

    @property
    def share(self) -> float:
        """How far the actual response is above the expected one."""
        return self.actual.value / self.expected - 1 if self.expected else float("nan")


def drifts(cells: list[Cell], trained: int, fitted: list[Model]) -> list[Drift]:
    """The cells where every fitted model clearly misses on the same side, the largest miss first.

    A miss that all kinds of model share lies in the rows, and not in a model. Its standard error is widened
    by √(1 + cell's rows / training rows), since the training rows' own luck shifts all models alike.
    """
    found = []
    for cell in cells:
        widening = (1 + cell.rows / trained) ** 0.5
        noise = (cell.actual - cell.actual.value) * widening
        signs = {(noise + (cell.actual.value - cell.expected[model])).sign(len(cells)) for model in fitted}
        if signs in ({1}, {-1}):
            found.append(Drift(cell.label, cell.actual, cell.expected[CHOSEN_BAG]))
    return sorted(found, key=lambda drift: -abs(drift.actual.value - drift.expected))
