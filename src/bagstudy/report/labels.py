"""What the report calls the models of a table, and what they predict."""

from bagstudy.measures.case import TableCase
from bagstudy.measures.diagnostics import Cell
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT, Model, rival
from bagstudy.measures.outline import reading_order

_NAMES = {
    CHOSEN_BAG: ("Best bag", "the best bag"),
    CHOSEN_SINGLE: ("Best single model", "the best single model"),
    CONSTANT: ("Constant", "a constant"),
    rival("glm"): ("Plain GLM", "the plain GLM"),
    rival("gam"): ("Spline GLM", "the spline GLM"),
    rival("boosting"): ("Gradient boosting", "gradient boosting"),
}
LEFT_OVER = ("(missing)", "(other)")  # the cells that follow a feature's own levels


def model(named: Model) -> str:
    """A user's name is in quotes, so that it is never mistaken for one of ours."""
    return _NAMES[named][0] if named in _NAMES else in_sentence(named)


def in_sentence(named: Model) -> str:
    return _NAMES[named][1] if named in _NAMES else f"“{named.learner}”"


def target(case: TableCase) -> str:
    data = case.source.data
    if case.event:
        return f"the probability that “{data.response}” is “{case.event}”"
    if case.family.has_classes:
        return f"the class in “{data.response}”"
    return f"“{data.response}” per unit of “{data.exposure}”" if data.exposure else f"“{data.response}”"


def place(cell: Cell) -> tuple[bool, list[str | float]]:
    """Levels are in a reader's order, and what is left over comes last."""
    return cell.label in LEFT_OVER, reading_order(cell.label)


def features(case: TableCase) -> dict[str, list[Cell]]:
    """The cells of each feature, in the order in which they are shown."""
    return {
        name: sorted(cells, key=place) if name in case.categories else cells
        for name, cells in case.diagnostics.features.items()
    }
