"""Drawing a batch of replicates."""

from collections.abc import Iterator

import numpy as np

from bagstudy import streams
from bagstudy.errors import StudyError
from bagstudy.job import Job, Problem
from bagstudy.simulation import points
from bagstudy.simulation.design import Design
from bagstudy.simulation.population import Population
from bagstudy.sources.samples import Split
from bagstudy.study import formulas


def simulate(job: Job, replicates: range) -> Iterator[Design | Split]:
    """The design, then each replicate. No stream names the learner, so all learners see the same rows."""
    problem = job.problem
    population = Population(problem)
    shared = design(problem, population)
    overall = shared.points.mean
    if replicates.start == 0:
        stream: tuple[object, ...] = (problem.seed, problem.scenario, "infinite")
        rows = population.draw_without_noise(job.infinite_size, streams.generator(*stream))
        shared = shared._replace(infinite=Split(stream, population.levels, rows, {}, overall))
    yield shared
    for replicate in replicates:
        stream = (problem.seed, problem.scenario, problem.train_size, replicate)
        train, train_mean = population.draw(problem.train_size, streams.generator(*stream, "training"))
        size = problem.settings["validation_size"]
        validation, validation_mean = population.draw(size, streams.generator(*stream, "validation"))
        targets = {"training": train, "validation": validation}
        truth = {"training": train_mean, "validation": validation_mean}
        yield Split(stream, population.levels, train, targets, overall, truth)


def design(problem: Problem, population: Population) -> Design:
    rng = streams.generator(problem.seed, problem.scenario, "points")
    where = points.evaluation_points(population, problem.train_size, rng)
    scenario, mean = population.scenario, where.mean
    variance = {
        "normal": scenario.get("sd", 0) ** 2,
        "poisson": mean,
        "gamma": mean**2 / scenario.get("shape", 1),
    }
    residual = population.residual_error(where.y)
    return Design(where, points.profile(population), residual, float(np.sqrt(variance[problem.family])), None)


def check(problem: Problem) -> None:
    """Try the mean's formula on many rows, the ends of each range among them."""
    population = Population(problem)
    key = f"scenarios.{problem.scenario}.mean"
    levels = {
        feature.name: list(map(str, feature.levels)) for feature in population.features if feature.levels
    }
    formulas.check_levels(population.scenario["mean"], levels, key)
    rng = streams.generator("check")
    u = rng.random((max(64, 2**16 // len(population.features)), len(population.features)))
    x = population.cells.x if population.finite else population.at(np.vstack([u, abs(u.round() - 1e-9)]))
    mean = population.mean(x)
    if not np.allclose(mean[-1:], population.mean(x[-1:]), rtol=1e-9, atol=0):
        raise StudyError(
            f"{key}: the formula must depend on one row alone; "
            "write a number in place of AVG, SUM and the like."
        )
    if problem.family == "poisson" and not mean.any():
        raise StudyError(f"{key}: it is 0 everywhere, so there are no claims to fit.")
