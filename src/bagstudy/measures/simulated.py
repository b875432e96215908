"""Errors, bias and variance of one learner on one simulated problem."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from bagstudy.fitting.ensembles import Name
from bagstudy.fitting.loss import losses
from bagstudy.job import GROUPS, Job, Resample, ladder
from bagstudy.measures.case import differences
from bagstudy.measures.estimate import CONSTANT, TRUTH, Measures, Model
from bagstudy.measures.jackknife import Jackknife
from bagstudy.simulation.bags import Aggregated

Row = tuple[Model, str, np.ndarray]  # a model, a measure, and its jackknife variants
BAG, MEMBER = 0, 1  # the second axis of summed losses
PAIRED = ("validation_error", "excess_error", "variance", "squared_bias", "squared_estimation_bias")


def measure(job: Job, result: Aggregated, half: int | None = None) -> Measures:
    """From all replicates, or from the even (0) or odd (1) ones alone."""
    jackknife = Jackknife(result.totals["replicates"], result.design.points, f"replicates {half}", half)
    with np.errstate(invalid="ignore", divide="ignore"):  # too few replicates leave a figure undefined
        rows = list(_Measurer(job, result, jackknife).rows())
        measures = {(model, name): jackknife.estimate(variants) for model, name, variants in rows}
        measures |= differences(measures, PAIRED) | _above_truth(measures)
        return measures | _wary_biases(measures, result, jackknife) | _independent(job, result, half)


def _wary_biases(measures: Measures, result: Aggregated, jackknife: Jackknife) -> Measures:
    """Biases, with standard errors no smaller than those of a bias of 0."""
    least = cache(lambda name: jackknife.least_error_of_bias(result.totals["errors", name]))
    wary = {}
    for (model, name), estimate in measures.items():
        if name in ("squared_bias", "squared_estimation_bias", "deviance_bias"):
            floor = least(model.resample or model.kind)
            if name == "deviance_bias":  # from the squared scale to the deviance's
                floor *= (measures[model, "excess_error"] / measures[model, "mean_squared_error"]).value
            wary[model, name] = estimate.at_least(floor)
    return wary


def _above_truth(measures: Measures) -> Measures:
    """A sample's loss less the true model's on the same sample, which takes out nearly all its noise."""
    return {
        (model, f"{name}_vs_truth"): estimate - measures[TRUTH, name]
        for (model, name), estimate in measures.items()
        if name in ("validation_error", "training_error") and model.kind != "truth"
    }


def removable(member: np.ndarray, bag: np.ndarray, trees: int) -> np.ndarray:
    """The part of a member's error that endless averaging removes; B trees remove (B − 1) / B of it."""
    return (member - bag) * trees / (trees - 1)


class _Measurer:
    def __init__(self, job: Job, result: Aggregated, jackknife: Jackknife) -> None:
        self.job, self.result, self.jackknife = job, result, jackknife
        self.totals, self.truth = result.totals, result.design.points.y
        self.squared_loss = job.problem.family == "normal"
        self._squared, self._squared_bias = cache(self._squared_losses), cache(self._unbiased_squared_bias)
        self.residual = jackknife.over_points(result.design.residual_error)

    def rows(self) -> Iterator[Row]:
        yield TRUTH, "generalization_error", self.residual
        yield TRUTH, "excess_error", 0 * self.residual
        for target in ("validation", "training"):
            yield TRUTH, f"{target}_error", self._on_sample(target, "truth")[:, BAG, 0]
        yield from self._measures("constant", {CONSTANT: (BAG, 0)})
        yield from self._measures("single", {Model(self.job.learner, "single"): (BAG, 0)})
        for way in self.job.resamples:
            bags = {self._bag(way, trees): (BAG, stage) for stage, trees in enumerate(ladder(self.job.trees))}
            yield from self._measures(way, {self._member(way): (MEMBER, -1)} | bags)
            if self.job.trees > 1:
                yield from self._limits(way)
        if self.job.trees > 1:
            yield from self._agreement()
            yield from self._cross_checks(self.job.featured)

    def _measures(self, name: Name, models: dict[Model, tuple[int, int]]) -> Iterator[Row]:
        """A member and its bags of any size have one mean prediction, which all the trees estimate best."""
        jackknife = self.jackknife
        squared, excess = self._squared(name), self._excess(name)
        error = jackknife.over_replicates(self.totals["errors", name])
        bias = self._squared_bias(name)
        from_limit = jackknife.over_points((error + self.truth - self.result.infinite) ** 2)
        estimation_bias = from_limit - (squared[:, BAG, -1] - bias) / jackknife.replicates
        columns = {
            "validation_error": self._on_sample("validation", name),
            "training_error": self._on_sample("training", name),
            "generalization_error": excess + self.residual[:, None, None],
            "excess_error": excess,
            "variance": squared - bias[:, None, None],
        }
        shared = {"squared_bias": bias} | (
            {} if name == "constant" else {"squared_estimation_bias": estimation_bias}
        )
        if not self.squared_loss:
            of_mean = jackknife.over_points(losses(self.job.problem.family, self.truth, self.truth + error))
            shared["deviance_bias"] = jackknife.unbiased(of_mean, excess[:, BAG, -1])
            columns["deviance_variance"] = excess - shared["deviance_bias"][:, None, None]
            columns["mean_squared_error"] = squared
            if (floored := jackknife.over_replicates(self.totals["floored", name]))[0]:
                yield next(iter(models)), "share_floored", floored
        for model, (kind, stage) in models.items():
            yield from ((model, measure, values[:, kind, stage]) for measure, values in columns.items())
            yield from ((model, measure, values) for measure, values in shared.items())

    def _limits(self, way: Resample) -> Iterator[Row]:
        """What more trees can remove, and what they cannot."""
        squared, excess = self._squared(way), self._excess(way)
        variance = squared[:, MEMBER, -1] - self._squared_bias(way)
        within = removable(squared[:, MEMBER, -1], squared[:, BAG, -1], self.job.trees)
        yield self._member(way), "within_variance", within
        yield self._member(way), "between_variance", variance - within
        yield self._member(way), "rho", 1 - within / variance
        spread = removable(excess[:, MEMBER, -1], excess[:, BAG, -1], self.job.trees)
        yield self._member(way), "limit_excess_error", excess[:, MEMBER, -1] - spread

    def _agreement(self) -> Iterator[Row]:
        """The squared distance between the bags of matched resamples, on the same training set."""
        for pair in self.job.matched:
            distance = self.jackknife.over_both(self.totals["distance", pair[1]])
            spreads = [self._squared(way)[:, MEMBER, -1] - self._squared(way)[:, BAG, -1] for way in pair]
            bag = self._bag(pair[1], self.job.trees)
            yield bag, "distance_to_matched", distance
            yield bag, "limit_distance_to_matched", distance - sum(spreads) / (self.job.trees - 1)

    def _cross_checks(self, way: Resample) -> Iterator[Row]:
        """Figures from other trees than those behind the figures that they are compared with."""
        first = self.jackknife.over_points(self.jackknife.over_replicates(self.totals["first_errors"]) ** 2)
        yield (
            self._member(way),
            "first_tree_squared_bias",
            self.jackknife.unbiased(first, self._squared(way)[:, BAG, 0]),
        )
        total = self.job.trees
        scales = {"excess_error": self._excess(way)} | (
            {} if self.squared_loss else {"mean_squared_error": self._squared(way)}
        )
        for name, errors in scales.items():
            for stage, trees in enumerate(ladder(total)[:-1]):
                others = (total * errors[:, MEMBER, -1] - trees * errors[:, MEMBER, stage]) / (total - trees)
                yield self._bag(way, trees), f"{name}_vs_other_members", errors[:, BAG, stage] - others

    def _unbiased_squared_bias(self, name: Name) -> np.ndarray:
        error = self.jackknife.over_replicates(self.totals["errors", name])
        return self.jackknife.unbiased(self.jackknife.over_points(error**2), self._squared(name)[:, BAG, -1])

    def _squared_losses(self, name: Name) -> np.ndarray:
        return self.jackknife.over_both(self.totals["squared", name])

    def _excess(self, name: Name) -> np.ndarray:
        return (
            self._squared(name)
            if self.squared_loss
            else self.jackknife.over_both(self.totals["deviance", name])
        )

    def _on_sample(self, target: str, name: Name) -> np.ndarray:
        return self.jackknife.over_replicates(self.totals[target, name])[..., 0]

    def _member(self, way: Resample) -> Model:
        return Model(self.job.learner, "member", way)

    def _bag(self, way: Resample, trees: int) -> Model:
        return Model(self.job.learner, "bagged", way, trees)


def _independent(job: Job, result: Aggregated, half: int | None) -> Measures:
    """Averages of single models from B independent training sets: what bagging imitates."""
    points = result.design.points
    errors = np.array(result.singles)[slice(None) if half is None else slice(half, None, 2)] - points.y
    measures = {}
    for trees in ladder(job.trees):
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
        model = Model(job.learner, "independent", None, trees)
        measures[model, "variance"] = jackknife.estimate(error - bias)
        measures[model, "squared_bias"] = jackknife.estimate(bias)
    return measures
