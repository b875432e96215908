"""What all replicates of a simulated problem share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bagstudy.sources.samples import Sample, Split, Splitter, TargetName

MOST_CELLS = 2**14  # a population with more cells is treated like a continuous one


class Profile(NamedTuple):
    """A line through the population along one feature, with the others at their medians."""

    feature: str
    values: list[Any]
    categorical: bool
    held: dict[str, Any]  # the other features' values
    sample: Sample
    moving: list[
        str
    ]  # the features that cannot be held, since they are correlated with it or derived from it


@dataclass(frozen=True)
class Design(Splitter):
    points: Sample  # the true mean as `y`, shares of the exposure as weights, a block per independent set
    profile: Profile
    residual_error: np.ndarray  # at each point
    response_scale: float  # the order of magnitude of the errors of predictions
    loss_scale: float  # and of their losses
    mean_exposure: float  # of a row

    def splits(self, batch: range, stored: Iterator[Split]) -> Iterator[Split]:
        """Each stored replicate with the shared targets, which the file holds only once."""
        shared: dict[TargetName, Sample] = {"points": self.points, "profile": self.profile.sample}
        truth = {name: sample.y for name, sample in shared.items()}
        for split in stored:
            yield split._replace(targets=split.targets | shared, truth=(split.truth or {}) | truth)
