"""Which of a study's own trees are worth saving."""

from bagstudy.measures.answer import verdict
from bagstudy.measures.case import TableCase
from bagstudy.measures.models import Model
from bagstudy.scoring.model_record import Basis

_ERRORS = [f"{rows}{bag}validation_error" for rows in ("inner_", "") for bag in ("limit_", "")]


def recommended(case: TableCase) -> tuple[Basis, Model | None]:
    single, bag = case.choices.single.model, case.choices.bag.model
    if verdict(case.measures).word == "hurts" and case.learner_of(single).compiled:
        return "chosen_single", single
    if case.learner_of(bag).compiled:
        return "chosen_bag", bag
    if not (ours := [model for model in case.choices.bag.tried if case.learner_of(model).compiled]):
        return "no_trees", None
    # As in the study's own choice: on the inner folds if there are any, and as endless bags if possible.
    error = next(name for name in _ERRORS if all((model, name) in case.measures for model in ours))
    return "best_tree_bag", min(ours, key=lambda model: case.get(model, error).value)
