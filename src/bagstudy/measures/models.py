"""The names of models, as rows of `estimates.csv` give them."""

from typing import Any, Literal, NamedTuple

import polars as pl

from bagstudy.bagging import Resample
from bagstudy.measures.estimate import Estimate

ModelKind = Literal[
    "truth",
    "constant",
    "single",
    "member",
    "bagged",
    "independent",
    "glm",
    "rival",
    "chosen_single",
    "chosen_bag",
]
MODEL_COLUMNS = {
    "learner": pl.String,
    "model": pl.String,
    "replace": pl.Boolean,
    "fraction": pl.Float64,
    "g": pl.Float64,
    "trees": pl.Int64,
}
MEASURE_COLUMNS = {"measure": pl.String, "estimate": pl.Float64, "se": pl.Float64}


class Model(NamedTuple):
    learner: str | None
    kind: ModelKind
    resample: Resample | None = None
    trees: int | None = None

    def columns(self) -> tuple[Any, ...]:
        """Its values in `MODEL_COLUMNS`."""
        resample = self.resample.rounded() if self.resample else (None, None, None)
        return self.learner, self.kind, *resample, self.trees


TRUTH, CONSTANT, GLM = Model(None, "truth"), Model(None, "constant"), Model(None, "glm")
# The single model and the bag that a study of a table picks.
CHOSEN_SINGLE, CHOSEN_BAG = Model(None, "chosen_single"), Model(None, "chosen_bag")
# Which of a member's measures is each measure of its endless bag.
OF_ENDLESS_BAG = {
    "variance": "between_variance",
    "excess_error": "limit_excess_error",
    "squared_bias": "squared_bias",
    "squared_estimation_bias": "squared_estimation_bias",
}

Measures = dict[tuple[Model, str], Estimate]


def rival(name: str) -> Model:
    return GLM if name == GLM.kind else Model(name, "rival")


def differences(measures: Measures, names: tuple[str, ...]) -> Measures:
    """Each member's and bag's paired difference from the single model of its learner."""
    paired = {}
    for (model, name), estimate in measures.items():
        if name in names and model.kind in ("member", "bagged"):
            single = measures[
                Model(model.learner, "single"), name.removeprefix("vote_")
            ]  # one model is its own majority
            paired[model, f"{name}_vs_single"] = estimate - single
            if name == "excess_error":
                paired[model, f"{name}_over_single"] = estimate / single
    return paired
