"""What all replicates of a simulated problem share."""

from typing import Any, NamedTuple

import numpy as np

from bagstudy.sources.samples import Sample, Split


class Profile(NamedTuple):
    """A line through the population along one feature, with the others at their medians."""

    feature: str
    values: list[Any]
    categorical: bool
    held: dict[str, Any]  # the other features' values
    sample: Sample


class Design(NamedTuple):
    points: Sample  # the true mean as `y`, probabilities as weights, a block per independent set
    profile: Profile
    residual_error: np.ndarray  # at each point
    noise_sd: float
    infinite: Split | None  # the sample behind estimation bias; in the first batch only

    def completed(self, split: Split) -> Split:
        """A replicate with the shared targets, which its file holds only once."""
        shared = {"points": self.points, "profile": self.profile.sample}
        truth = {name: sample.y for name, sample in shared.items()}
        return split._replace(targets=split.targets | shared, truth=(split.truth or {}) | truth)
