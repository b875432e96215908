"""The variance of a model on a table, measured without knowing the truth.

Fit it to two disjoint halves of a fold's training rows. Its predictions p₁ and p₂ for a held-out row are then
independent, so its variance is E (p₁ − p₂)² / 2. For classes, a disagreement takes the place of the square.
The members of one bag spread with the variance w. A bag of B has v + w / B, a member has v + w, and
ρ = v / (v + w), where v is the variance between training sets, which no number of trees removes.
"""

from collections.abc import Iterator

import numpy as np

from bagstudy import streams
from bagstudy.bagging import bag_sizes
from bagstudy.evaluation.targets import Ensemble, Target
from bagstudy.learners.learner import Job
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, Measures, Model
from bagstudy.sources.partition import Partition
from bagstudy.sources.samples import Split

ROWS_IN_ALL = 200_000  # after the first repeat, more folds are halved only up to so many training rows
MOST_JUDGED = 20_000  # held-out rows per fold


def variances(
    partition: Partition, single: Job, bag: Job, chosen_bag: Model, threads: int
) -> tuple[Measures, int]:
    """Of the chosen single model, and of the chosen bag with its member and its own single model.

    A chosen bag that averages may have more trees than are fitted here.
    The second result is the mean size of a half.
    """
    found: list[list[float]] = []
    sizes: list[int] = []
    for name in partition.choosing:
        if name.repeat and 2 * sum(sizes) > ROWS_IN_ALL:
            break
        halves = list(_halves(partition.split(name)))
        if all(bag.bagging.featured.size(int(half.train.units.max()) + 1) for half in halves):
            sizes.append(sum(len(half.train.y) for half in halves) // 2)
            found.append(_of_pair(halves, single, bag, threads))
    if not found:
        return {}, 0
    chosen, own, whole, within = (
        Estimate.ratio(column, np.ones(len(found)), "halves") for column in np.array(found).T
    )
    (trees, (resample,)), learner = bag.bagging, bag.learner.name
    measures = {
        (CHOSEN_SINGLE, "variance"): chosen,
        (CHOSEN_BAG, "variance"): whole,
        (Model(learner, "single"), "variance"): own,
    }
    if trees > 1 and not bag.learner.family.has_classes:
        member, between = Model(learner, "member", resample), whole - within / trees
        measures |= {
            (Model(learner, "bagged", resample, b), "variance"): between + within / b
            for b in bag_sizes(chosen_bag.trees or trees)
        }
        measures[CHOSEN_BAG, "variance"] = measures[chosen_bag, "variance"]
        parts = {
            "variance": between + within,
            "within_variance": within,
            "between_variance": between,
            "rho": between / (between + within),
        }
        measures |= {(member, measure): estimate for measure, estimate in parts.items()}
    return measures, round(float(np.mean(sizes)))


def _halves(split: Split) -> Iterator[Split]:
    """Units are halved at random. Halves that were stratified by the response would be too much alike."""
    units, judged = split.train.units, split.targets["validation"].take(slice(MOST_JUDGED))
    side = (streams.generator(*split.stream, "halves").permutation(int(units.max()) + 1) % 2)[units]
    for half in (0, 1):
        train = split.train.subset(np.flatnonzero(side == half))
        yield Split(
            split.id,
            (*split.stream, "half", half),
            split.levels,
            train,
            {"validation": judged},
            train.typical,
        )


def _of_pair(halves: list[Split], single: Job, bag: Job, threads: int) -> list[float]:
    """The variances of the chosen single model, the bag's own single model and the bag, and w."""
    predictions, within = [], []
    for half in halves:
        target, fitter, one = (
            Target(bag, half, "validation"),
            bag.learner.fitter(half, threads),
            np.array([1]),
        )
        alone = [single.learner.fitter(half, threads).single(), fitter.single()]
        ensemble = Ensemble(
            bag.bagging.featured, fitter.members(bag.bagging.featured, bag.bagging.trees), one
        )
        members = np.hstack([predicted for _, predicted in target.predictions(ensemble)])
        whole = target.combine(members)
        predictions.append(
            [*(target.judge(Ensemble("single", model, one)).prediction for model in alone), whole]
        )
        within.append(members.var(axis=0, ddof=min(1, len(members) - 1)))
    first, second = np.array(predictions)
    distances = (first != second) * 1.0 if target.family.has_classes else (first - second) ** 2
    return np.average(
        [*distances / 2, np.mean(within, axis=0)], axis=1, weights=target.sample.weight
    ).tolist()
