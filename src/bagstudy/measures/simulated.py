"""Errors, bias and variance of one learner on one simulated source.

With μ the true mean, p a model's prediction, E the mean over training sets and ⟨·⟩ the mean over points:

    squared error             e = ⟨E (p − μ)²⟩
    squared bias              b = ⟨(E p − μ)²⟩
    variance                  e − b
    squared estimation bias   ⟨(E p − p∞)²⟩, where p∞ is the learner's fit to an infinite sample
    excess error              ⟨E d(μ, p)⟩, where d is the family's deviance

The mean of R replicates stands in for E p. It still carries variance / R, which is taken off each bias.
Every array has the jackknife's variants on its first axis, so one formula also gives its standard error.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from bagstudy.bagging import Resample, bag_sizes
from bagstudy.evaluation.collectors.collector import Collected
from bagstudy.evaluation.collectors.sample_losses import MeanLosses
from bagstudy.evaluation.collectors.truth import InfiniteFit, TruthErrors
from bagstudy.evaluation.collectors.votes import MEAN, VOTE, Misclassification
from bagstudy.evaluation.targets import BAG, MEMBER, EnsembleName
from bagstudy.evaluation.totals import GROUPS
from bagstudy.learners.learner import Job
from bagstudy.measures.jackknife import Jackknife
from bagstudy.measures.models import CONSTANT, TRUTH, Measures, Model, differences

Row = tuple[Model, str, np.ndarray]  # a model, a measure, and its jackknife variants
PAIRED = (
    "validation_error",
    "excess_error",
    "variance",
    "squared_bias",
    "squared_estimation_bias",
    "misclassification_error",
    "vote_misclassification_error",
)
BIASES = ("squared_bias", "squared_estimation_bias", "deviance_bias")


def measure(job: Job, collected: Collected, half: int | None = None) -> Measures:
    """From all replicates, or from the even (0) or odd (1) ones alone."""
    errors = collected[TruthErrors]
    jackknife = Jackknife(errors.replicates["single"], errors.design.points, f"replicates {half}", half)
    with np.errstate(invalid="ignore", divide="ignore"):  # too few replicates leave a measure undefined
        rows = list(_Formulas(job, collected, jackknife).rows())
        measures = {(model, name): jackknife.estimate(variants) for model, name, variants in rows}
        measures |= _with_least_errors(measures, errors, jackknife, half)
        return (
            measures
            | differences(measures, PAIRED)
            | _above_truth(measures)
            | _above_constant(measures)
            | _independent(job, errors, half)
        )


def within_sample(member: np.ndarray, bag: np.ndarray, trees: int) -> np.ndarray:
    """The part w of a member's error that arises from resampling one training set.

    A bag of B members keeps w / B of it, so w = (member's error − bag's error) · B / (B − 1).
    """
    return (member - bag) * trees / (trees - 1)


def _with_least_errors(
    measures: Measures, errors: TruthErrors, jackknife: Jackknife, half: int | None
) -> Measures:
    """The biases again, with standard errors no smaller than those of a bias of 0.

    A member and its bags share one bias, and so one floor. All other floors add up in a difference.
    """
    least = cache(lambda name: jackknife.least_error_of_bias(errors.errors[name]))
    biases: Measures = {}
    for (model, name), estimate in measures.items():
        if name in BIASES:
            floor = least(model.resample or model.kind)
            if name == "deviance_bias":  # from the squared scale to the deviance's
                floor *= (measures[model, "excess_error"] / measures[model, "mean_squared_error"]).value
            biases[model, name] = estimate.at_least(
                floor, f"floor of {name} {model.learner} {model.resample} {half}"
            )
    return biases


def _above_truth(measures: Measures) -> Measures:
    """A sample's loss less the true model's on the same sample, which takes out nearly all its noise."""
    return {
        (model, f"{name}_vs_truth"): estimate - measures[TRUTH, name]
        for (model, name), estimate in measures.items()
        if name in ("validation_error", "training_error") and model != TRUTH
    }


def _above_constant(measures: Measures) -> Measures:
    return {
        (model, f"{name}_vs_constant"): estimate - measures[CONSTANT, name]
        for (model, name), estimate in measures.items()
        if name == "excess_error" and model.learner
    }


def against_first(measures: Measures, first: Measures, learner: str) -> Measures:
    """Each model's paired difference from the same model of the study's first learner."""
    return {
        (model, f"{name}_vs_first_learner"): estimate - first[twin, name]
        for (model, name), estimate in measures.items()
        if name in PAIRED and model.learner and ((twin := model._replace(learner=learner)), name) in first
    }


class _Formulas:
    """Losses are [variant, BAG or MEMBER, stage]; the last stage is the whole bag."""

    def __init__(self, job: Job, collected: Collected, jackknife: Jackknife) -> None:
        self.name, self.family, self.bagging = job.learner.name, job.learner.family, job.bagging
        self.errors, self.jackknife = collected[TruthErrors], jackknife
        self.truth, self.infinite = self.errors.design.points.y, collected[InfiniteFit].prediction
        self.residual = jackknife.over_points(self.errors.design.residual_error)
        self.on_sample = lambda *key: jackknife.over_replicates(collected[MeanLosses].means[key])[..., 0]
        self.squared = cache(lambda name: jackknife.over_both(self.errors.squared[name]))
        self.deviance = cache(lambda name: jackknife.over_both(self.errors.deviance[name]))
        self.excess = self.squared if self.family.has_squared_loss else self.deviance
        self.wrong = lambda name: jackknife.over_both(collected[Misclassification].errors[name])
        self.squared_bias: dict[EnsembleName, np.ndarray] = {}

    def rows(self) -> Iterator[Row]:
        yield TRUTH, "generalization_error", self.residual
        yield TRUTH, "excess_error", 0 * self.residual
        for target in ("validation", "training"):
            yield TRUTH, f"{target}_error", self.on_sample(target, "truth")[:, BAG, 0]
        if self.family.is_probability:
            yield TRUTH, "misclassification_error", self.wrong("truth")[:, MEAN, 0]
        yield from self._decomposition("constant", {CONSTANT: (BAG, 0)})
        yield from self._decomposition("single", {Model(self.name, "single"): (BAG, 0)})
        trees = self.bagging.trees
        for resample in self.bagging.resamples:
            bags = {self._bag(resample, size): (BAG, stage) for stage, size in enumerate(bag_sizes(trees))}
            yield from self._decomposition(resample, {self._member(resample): (MEMBER, -1)} | bags)
            if trees > 1:
                yield from self._limits(resample)
        if trees > 1:
            yield from self._distances()
            yield from self._cross_checks(self.bagging.featured)

    def _decomposition(self, name: EnsembleName, models: dict[Model, tuple[int, int]]) -> Iterator[Row]:
        """A member and its bags of any size have the same E p, so they share the biases of the whole bag."""
        jackknife, squared, excess = self.jackknife, self.squared(name), self.excess(name)
        error = jackknife.over_replicates(self.errors.errors[name])  # E p − μ, at each point
        bias = self.squared_bias[name] = jackknife.unbiased(
            jackknife.over_points(error**2), squared[:, BAG, -1]
        )
        own = {
            "validation_error": self.on_sample("validation", name),
            "training_error": self.on_sample("training", name),
            "generalization_error": excess + self.residual[:, None, None],
            "excess_error": excess,
            "variance": squared - bias[:, None, None],
        }
        shared = {"squared_bias": bias}
        if name != "constant":
            distance = jackknife.over_points((error + self.truth - self.infinite) ** 2)
            shared["squared_estimation_bias"] = distance - (squared[:, BAG, -1] - bias) / jackknife.replicates
        if not self.family.has_squared_loss:
            of_mean = jackknife.over_points(self.family.deviance(self.truth, self.truth + error))
            shared["deviance_bias"] = jackknife.unbiased(of_mean, excess[:, BAG, -1])
            own["deviance_variance"] = excess - shared["deviance_bias"][:, None, None]
            own["mean_squared_error"] = squared
            if (floored := jackknife.over_replicates(self.errors.floored[name]))[0]:
                yield next(iter(models)), "share_floored", floored
        if self.family.is_probability:
            yield from self._classes(name, {m: stage for m, (kind, stage) in models.items() if kind == BAG})
        for model, (kind, stage) in models.items():
            yield from ((model, measure, values[:, kind, stage]) for measure, values in own.items())
            yield from ((model, measure, values) for measure, values in shared.items())

    def _classes(self, name: EnsembleName, stages: dict[Model, int]) -> Iterator[Row]:
        wrong = self.wrong(name)
        for model, stage in stages.items():
            yield model, "misclassification_error", wrong[:, MEAN, stage]
            if model.resample:
                yield model, "vote_misclassification_error", wrong[:, VOTE, stage]
                yield (
                    model,
                    "vote_misclassification_error_vs_mean",
                    wrong[:, VOTE, stage] - wrong[:, MEAN, stage],
                )

    def _limits(self, resample: Resample) -> Iterator[Row]:
        """A member's variance is w within a training set plus v between them, and ρ = v / (v + w).

        An endless bag has lost all of w, and likewise the same part of the excess error.
        """
        member, squared, excess = self._member(resample), self.squared(resample), self.excess(resample)
        variance, within = squared[:, MEMBER, -1] - self.squared_bias[resample], self._within(squared)
        yield member, "within_variance", within
        yield member, "between_variance", variance - within
        yield member, "rho", 1 - within / variance
        yield member, "limit_excess_error", excess[:, MEMBER, -1] - self._within(excess)

    def _distances(self) -> Iterator[Row]:
        """⟨E (p₁ − p₂)²⟩ between matched bags of one training set. Endless bags lack (w₁ + w₂) / B of it."""
        trees = self.bagging.trees
        for pair in self.bagging.matched:
            distance = self.jackknife.over_both(self.errors.distances[pair[1]])
            noise = sum(self._within(self.squared(resample)) for resample in pair) / trees
            yield self._bag(pair[1], trees), "distance_to_matched", distance
            yield self._bag(pair[1], trees), "limit_distance_to_matched", distance - noise

    def _cross_checks(self, resample: Resample) -> Iterator[Row]:
        """Measures that compare different trees, since an identity cannot fail on the trees that define it.

        The members outside a bag of b have the mean error (B·e_B − b·e_b) / (B − b), where e_b is the mean
        error of the first b members.
        """
        jackknife, total = self.jackknife, self.bagging.trees
        first = jackknife.over_points(jackknife.over_replicates(self.errors.first_errors[resample]) ** 2)
        bias = jackknife.unbiased(first, self.squared(resample)[:, BAG, 0])
        yield self._member(resample), "first_tree_squared_bias", bias
        scales = {"excess_error": self.excess(resample)}
        if not self.family.has_squared_loss:
            scales["mean_squared_error"] = self.squared(resample)
        for name, errors in scales.items():
            for stage, trees in enumerate(bag_sizes(total)[:-1]):
                others = (total * errors[:, MEMBER, -1] - trees * errors[:, MEMBER, stage]) / (total - trees)
                yield self._bag(resample, trees), f"{name}_vs_other_members", errors[:, BAG, stage] - others

    def _within(self, losses: np.ndarray) -> np.ndarray:
        return within_sample(losses[:, MEMBER, -1], losses[:, BAG, -1], self.bagging.trees)

    def _member(self, resample: Resample) -> Model:
        return Model(self.name, "member", resample)

    def _bag(self, resample: Resample, trees: int) -> Model:
        return Model(self.name, "bagged", resample, trees)


def _independent(job: Job, result: TruthErrors, half: int | None) -> Measures:
    """Averages of single models from B independent training sets: what bagging imitates."""
    if not result.singles:
        return {}
    points = result.design.points
    errors = np.array(result.singles)[slice(None) if half is None else slice(half, None, 2)] - points.y
    measures = {}
    for trees in bag_sizes(job.bagging.trees):
        if (count := len(errors) // trees) < 3:
            break
        averages = errors[: count * trees].reshape(count, trees, -1).mean(axis=1)
        groups = [averages[group::GROUPS] for group in range(min(GROUPS, count))]
        jackknife = Jackknife(np.array([len(group) for group in groups]), points, f"sets of {trees} {half}")
        mean, squared = (
            jackknife.over_replicates(np.array([(g**power).sum(axis=0) for g in groups])) for power in (1, 2)
        )
        error = jackknife.over_points(squared)
        bias = jackknife.unbiased(jackknife.over_points(mean**2), error)
        model = Model(job.learner.name, "independent", None, trees)
        measures[model, "variance"] = jackknife.estimate(error - bias)
        measures[model, "squared_bias"] = jackknife.estimate(bias)
    return measures
