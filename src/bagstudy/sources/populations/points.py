"""Where fitted models are compared with the truth."""

import numpy as np

from bagstudy.sources.design import MOST_CELLS, Profile
from bagstudy.sources.populations.population import Population
from bagstudy.sources.samples import Sample

SOBOL_SETS = 8  # scrambled independently, so that standard errors can cover the choice of points
SOBOL_POINTS = 512
PROFILE_POINTS = 100


def evaluation_points(population: Population, train_size: int, rng: np.random.Generator) -> Sample:
    """Points with the true mean as `y`, weights that sum to 1, and one block per independent set."""
    if population.finite:
        return population.cells._replace(blocks=np.zeros(len(population.cells.y), dtype=np.int64))
    features = population.features
    if len(features) == 1 and features[0].spec.uniform and train_size <= MOST_CELLS:
        sets = [_midpoints(max(1024, train_size))[:, None]]
    else:
        from scipy.stats import qmc  # slow to import

        count = SOBOL_POINTS if len(features) > 1 else MOST_CELLS // SOBOL_SETS
        sets = [qmc.Sobol(len(features), rng=rng).random(count) for _ in range(SOBOL_SETS)]
    x = population.at(np.concatenate(sets))
    blocks = np.repeat(np.arange(len(sets)), len(sets[0]))
    return Sample(x, population.mean(x), np.full(len(x), 1 / len(x)), blocks=blocks)


def profile(population: Population) -> Profile:
    """The profile along the feature that moves the true mean most."""
    features = population.features
    centre = population.at(np.full((1, len(features)), 0.5 - 2**-30))
    lines = [_along(population, centre, j) for j in range(min(len(features), 100))]
    column = int(np.argmax([np.ptp(line.y) for line in lines]))
    held = {other.name: other.decoded(centre[:, j])[0] for j, other in enumerate(features) if j != column}
    feature, line = features[column], lines[column]
    return Profile(
        feature.name, feature.decoded(line.x[:, column]).to_list(), bool(feature.levels), held, line
    )


def _along(population: Population, centre: np.ndarray, column: int) -> Sample:
    values = np.unique(population.features[column].quantile(_midpoints(PROFILE_POINTS)))
    x = np.repeat(centre, len(values), axis=0)
    x[:, column] = values
    return Sample(x, population.mean(x))


def _midpoints(count: int) -> np.ndarray:
    return (np.arange(count) + 0.5) / count
