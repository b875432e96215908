"""Aggregating and scoring simulated replicates: from members to sums per group."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from bagstudy.fitting.ensembles import Ensemble, Name, ensembles, judge
from bagstudy.fitting.members import Members, Target
from bagstudy.job import Job, Resample
from bagstudy.simulation.design import Design
from bagstudy.simulation.totals import Totals
from bagstudy.sources.samples import Sample, Split

EXAMPLES = 10  # the first replicates, whose fits the figures show
SINGLES = 1000  # the first replicates, whose single models are also averaged with each other


@dataclass
class Aggregated:
    design: Design
    totals: Totals = field(default_factory=Totals)
    infinite: np.ndarray | None = None  # the infinite-sample rule at the points
    singles: list[np.ndarray] = field(default_factory=list)  # the single model at the points
    examples: list[dict[Name, np.ndarray]] = field(default_factory=list)  # each model along the profile
    first_members: dict[Name, np.ndarray] = field(default_factory=dict)  # the first replicate's, likewise
    first_sample: Sample | None = None


class _Units:
    """The orders of magnitude of predictions and of losses, which set how finely `Totals` rounds."""

    def __init__(self, design: Design, family: str) -> None:
        self.y = float(np.hypot(design.noise_sd, design.points.y.std())) or 1.0
        self.loss = self.y**2 if family == "normal" else 1.0


def aggregate(
    job: Job,
    design: Design,
    splits: Iterable[tuple[int, Split]],
    singles: Iterator[Members],
    bags: Iterator[Members],
) -> Aggregated:
    """Average members into bags, and compare every model with the truth."""
    result = Aggregated(design._replace(infinite=None))
    units = _Units(design, job.problem.family)
    if design.infinite:
        infinite = Ensemble("single", next(singles), np.array([1]))
        result.infinite = judge(infinite, Target(job, design.completed(design.infinite), "points")).prediction
    featured, matched = job.featured, job.matched
    points = profile = None
    for replicate, split in splits:
        points = points or Target(job, split, "points")
        profile = profile or Target(job, split, "profile")
        result.totals.add("replicates", replicate, 1.0)
        predictions = {}
        for ensemble in ensembles(job, split, singles, bags):
            predictions[ensemble.name] = _add_errors(
                result.totals, replicate, featured, ensemble, points, units
            )
            if replicate < EXAMPLES or ensemble.name in ("single", featured):
                _add_profile(result, replicate, ensemble, profile, units)
        for replacing, way in matched:
            squares = points.sample.weight * (predictions[replacing] - predictions[way]) ** 2
            distance = squares.reshape(points.blocks, -1).sum(axis=1)
            result.totals.add(("distance", way), replicate, distance, units.y**2)
        if replicate < SINGLES:
            result.singles.append(predictions["single"])
        if replicate == 0:
            result.first_sample = split.train.take(slice(500))
    return result


def _add_errors(
    totals: Totals, replicate: int, featured: Resample, ensemble: Ensemble, points: Target, units: _Units
) -> np.ndarray:
    judged = judge(ensemble, points, "normal")
    name, truth = ensemble.name, points.sample.y
    totals.add(("squared", name), replicate, judged.losses["normal"], units.y**2)
    totals.add(("errors", name), replicate, judged.prediction - truth, units.y)
    if points.floor is not None:
        totals.add(("deviance", name), replicate, judged.losses[points.family], units.loss)
        totals.add(("floored", name), replicate, judged.floored / len(truth))
    if name == featured:
        totals.add("first_errors", replicate, judged.first - truth, units.y)
    return judged.prediction


def _add_profile(
    result: Aggregated, replicate: int, ensemble: Ensemble, profile: Target, units: _Units
) -> None:
    ((_, members),) = profile.predictions(ensemble.members, raw=ensemble.name == "truth")
    errors = members - profile.sample.y
    bag = errors.mean(axis=0)
    result.totals.add(("profile_errors", ensemble.name), replicate, bag, units.y)
    result.totals.add(
        ("profile_squared", ensemble.name),
        replicate,
        np.array([bag**2, (errors**2).mean(axis=0)]),
        units.y**2,
    )
    if replicate < EXAMPLES:
        if ensemble.name == "truth":
            result.examples.append({})
        result.examples[-1][ensemble.name] = members.mean(axis=0)
    if replicate == 0:
        result.first_members[ensemble.name] = members


def score(
    job: Job,
    design: Design,
    splits: Iterable[tuple[int, Split]],
    singles: Iterator[Members],
    bags: Iterator[Members],
) -> Totals:
    """Each model's mean loss on its replicate's validation and training sets."""
    totals, unit = Totals(), _Units(design, job.problem.family).loss
    if design.infinite:
        next(singles)
    for replicate, split in splits:
        targets = {name: Target(job, split, name) for name in ("validation", "training")}
        for ensemble in ensembles(job, split, singles, bags):
            for name, target in targets.items():
                losses = judge(ensemble, target).losses[target.family] / target.sample.size
                totals.add((name, ensemble.name), replicate, losses, unit)
    return totals
