"""From the losses of all the settings that were tried to the chosen ones, fitted as they will be judged."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bagstudy.bagging import NO_BAGS, Bagging
from bagstudy.evaluation.collectors.collector import Collected
from bagstudy.learners.learner import Job
from bagstudy.learners.search import PruningSearch
from bagstudy.measures.fold_losses import FoldLosses
from bagstudy.measures.models import Model
from bagstudy.measures.standings import Choices, choices


class Picks(NamedTuple):
    choices: Choices
    single: Job  # each fits its chosen model and no other, with the trees of the study's own bags
    bag: Job
    refitted: list[tuple[Job, Collected]]


def pick(losses: FoldLosses, jobs: list[Job], refit: Callable[[Job], Collected]) -> Picks:
    """A search keeps only its losses, so `refit` fits its picks again, on the folds that judge them.

    Its bag then gets many more trees, like the one that a user would take. Their losses join `losses`.
    """
    chosen = choices(losses, jobs)
    (singles, single), (bags, bag) = (next(_jobs_of(choice.model, jobs)) for choice in chosen)
    again = []
    if isinstance(bags.learner, PruningSearch):
        trees = bags.learner.large_bag or bag.bagging.trees
        again.append(bag._replace(bagging=bag.bagging._replace(trees=trees)))
        chosen = chosen._replace(bag=chosen.bag._replace(model=chosen.bag.model._replace(trees=trees)))
    if isinstance(singles.learner, PruningSearch) and single.learner != bag.learner:
        again.append(single)
    refitted = [(job, refit(job)) for job in again]
    for job, collected in refitted:
        losses.add_validation(job, collected)
    return Picks(chosen, single, bag, refitted)


def _jobs_of(model: Model, jobs: list[Job]) -> Iterator[tuple[Job, Job]]:
    """The job that tried this model, and one that fits it alone."""
    bagging = Bagging(model.trees, (model.resample,)) if model.resample and model.trees else NO_BAGS
    for job in (job for job in jobs if not job.learner.is_rival):
        yield from ((job, Job(each, bagging)) for each in job.learner.variants if each.name == model.learner)
