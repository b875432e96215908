"""What the report says of a study's saved model."""

from typing import Literal, NamedTuple

from bagstudy.bagging import Resample

TARGET = 0.02  # the resampling noise at which a bag has enough trees
SHARE = 0.95  # of the predictions that must meet it

NoiseScale = Literal["prediction", "deviation", "votes"]
Basis = Literal["chosen_bag", "chosen_single", "best_tree_bag", "no_trees"]


class Noise(NamedTuple):
    """The standard error of a bag's mean, over its scale, that `share` of the predictions stay under."""

    reached: float
    scale: NoiseScale
    cap: Literal["trees", "size"] | None  # what stopped the adding of trees before the target
    target: float = TARGET
    share: float = SHARE


class ModelRecord(NamedTuple):
    """With the basis `no_trees` there is no model, and the other fields are empty."""

    basis: Basis
    learner: str | None = None
    resample: Resample | None = None  # None for a single tree, as is the noise
    trees: int = 0
    noise: Noise | None = None
    size: int = 0  # of the file, in bytes
