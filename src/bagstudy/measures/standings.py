"""The chosen single model and the chosen bag of a table, and every model's error against theirs."""

from typing import NamedTuple

import numpy as np

from bagstudy.learners.learner import Job
from bagstudy.measures.choices import Choice, choose
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.fold_losses import FoldLosses, model_of
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT, GLM, Measures, Model, differences

ERROR = "validation_error"


class Choices(NamedTuple):
    single: Choice
    bag: Choice

    @property
    def by_name(self) -> dict[Model, Choice]:
        """By the names that they have in the result tables."""
        return {CHOSEN_SINGLE: self.single, CHOSEN_BAG: self.bag}


def choices(losses: FoldLosses, jobs: list[Job]) -> Choices:
    variants = [
        (learner, job.bagging) for job in jobs if not job.learner.is_rival for learner in job.learner.variants
    ]
    singles = [model_of(learner, "single", 1) for learner, _ in variants]
    bags = [
        model_of(learner, resample, trees)
        for learner, (trees, resamples) in variants
        for resample in resamples
    ]
    prefix = "inner_" * ((CONSTANT, f"inner_{ERROR}") in losses.sums)
    return Choices(choose(losses, singles, prefix), choose(losses, bags, prefix))


def measures(losses: FoldLosses, chosen: Choices, wanted: set[Model]) -> Measures:
    """A chosen model has the error of the row that it stands for. Its allowance is added wherever it is
    compared with a model that was not in the same contest.
    """
    means = {key: losses.mean(*key) for key in list(losses.sums) if key[0] in wanted}
    found = {key: estimate for key, estimate in means.items() if not np.isnan(estimate.value)}
    found |= {(model, "leaves"): Estimate(float(np.mean(each))) for model, each in losses.leaves.items()}
    for name, choice in chosen.by_name.items():
        found[name, ERROR], found[name, "choice_allowance"] = (
            found[choice.model, ERROR],
            choice.correction,
        )
    errors = {model: estimate for (model, measure), estimate in found.items() if measure == ERROR}
    fair = errors | {name: errors[name] + choice.correction for name, choice in chosen.by_name.items()}
    for model in errors:
        is_candidate = model.kind in ("single", "member", "bagged")
        for other in (CONSTANT, GLM, CHOSEN_SINGLE, CHOSEN_BAG):
            if other in errors and model != other:
                found[model, f"{ERROR}_vs_{other.kind}"] = (
                    fair[model] - (errors if is_candidate else fair)[other]
                )
    return found | differences(found, (ERROR,))
