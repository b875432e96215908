"""The answer of a study of a table: whether the chosen bag beats the chosen single model."""

from typing import NamedTuple

from bagstudy.measures.case import TableCase
from bagstudy.measures.estimate import Change, Estimate
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT, GLM


class Answer(NamedTuple):
    """Each change is the chosen bag's held-out error against another model's."""

    difference: Estimate  # from the chosen single model
    against_single: Change
    against_constant: Change
    against_glm: Change
    added: float | None  # to the single model's gain over a constant, as a share of it, if both are clear

    @property
    def helps(self) -> bool:
        """On pure noise a bag beats a deep tree, so it must beat a constant too."""
        return self.against_single.sign < 0 and self.against_constant.sign < 0


def answer(case: TableCase) -> Answer:
    bag, single, constant, glm = (
        case.get(m, "validation_error") for m in (CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT, GLM)
    )
    both_clear = (bag - single).sign() < 0 and (single - constant).sign() < 0
    added = (single.value - bag.value) / (constant.value - single.value) if both_clear else None
    return Answer(
        bag - single,
        Change.between(bag, single),
        Change.between(bag, constant),
        Change.between(bag, glm),
        added,
    )
