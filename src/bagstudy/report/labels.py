"""What the report calls the models of a table."""

from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT, Model, rival

_NAMES = {
    CHOSEN_BAG: ("Best bag", "the best bag"),
    CHOSEN_SINGLE: ("Best single model", "the best single model"),
    CONSTANT: ("Constant", "a constant"),
    rival("glm"): ("GLM", "the plain GLM"),
    rival("gam"): ("Spline GLM", "the spline GLM"),
    rival("boosting"): ("Boosting", "gradient boosting"),
}


def model(named: Model) -> str:
    return _NAMES[named][0] if named in _NAMES else str(named.learner)


def in_sentence(named: Model) -> str:
    return _NAMES[named][1] if named in _NAMES else f"“{named.learner}”"


def series(named: Model) -> str:
    """Its colour and marker in charts."""
    return {CHOSEN_BAG: "bagged", CHOSEN_SINGLE: "single", CONSTANT: "equal"}.get(named, "rival")
