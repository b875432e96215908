"""Studies of tables from known populations, so that each answer can be held against the truth."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from bagstudy import storage, streams
from bagstudy.evaluation.collectors.sample_losses import ValidationLosses
from bagstudy.evaluation.refits import fit_and_evaluate
from bagstudy.families import DISTRIBUTIONS
from bagstudy.learners import roster
from bagstudy.measures import standings
from bagstudy.measures.answer import verdict
from bagstudy.measures.fold_losses import FoldLosses, model_of
from bagstudy.measures.models import CONSTANT, Model
from bagstudy.measures.picks import pick
from bagstudy.sources.samples import Sample
from bagstudy.sources.table_source import TableSource, read_table
from bagstudy.study.load import validate

SIGNALS = {
    "none": lambda x: np.zeros(len(x)),
    "step": lambda x: np.where(x[:, 0] > 0.5, 0.5, -0.5),
    "smooth": lambda x: (
        0.5 * np.sin(6 * x[:, 0]) + 1.2 * (x[:, 1] - 0.5) + 2 * (x[:, 2] - 0.5) * (x[:, 3] - 0.5)
    ),
}
MEANS = {
    "normal": lambda score: score,
    "poisson": lambda score: 0.5 * np.exp(score),
    "gamma": np.exp,
    "tweedie": np.exp,
    "binomial": lambda score: 1 / (1 + np.exp(1 - 2 * score)),
    "categorical": lambda score: 1 / (1 + np.exp(0.3 - 2 * score)),
}
FEATURES = ["a", "b", "c", "d"]
FRESH_ROWS = 1000
GROUP_SIZE = 4


class Population(NamedTuple):
    family: str
    signal: str
    rows: int
    grouped: bool = False  # then four rows share their features and a random effect

    def draw(self, rng):
        size = GROUP_SIZE if self.grouped else 1
        x = rng.random((self.rows // size, len(FEATURES))).repeat(size, axis=0)
        effects = rng.normal(0, 0.5 * self.grouped, self.rows // size).repeat(size)
        return x, MEANS[self.family](SIGNALS[self.signal](x) + effects)


class TrueLosses(ValidationLosses):
    """The same fits, on fresh rows that have their true mean as the response."""

    target = "points"


def trial(population, seed):
    """One table through the default search. Returns its answer, and the true errors of what it tried."""
    rng = streams.generator("table", *population, seed)
    x, mean = population.draw(rng)
    keys = {"family": population.family} | ({"power": 1.5} if population.family == "tweedie" else {})
    data = keys | {"path": "table.parquet", "response": "y", "features": FEATURES}
    rivals = dict.fromkeys(("glm", "gam", "boosting"), False)
    study = validate(
        {"data": data, "validation": {"group": ["group"] * population.grouped}, "rivals": rivals}
    )
    family = study.data.response_family
    y = (DISTRIBUTIONS["binomial"] if family.has_classes else family).draw(mean, 1.0, rng)
    # Under a step the errors lie in a strip that narrows as the table grows, and few rows would miss it.
    size = max(FRESH_ROWS, population.rows // 2 * (population.signal == "step"))
    fresh, truth = population._replace(rows=size, grouped=False).draw(rng)
    if family.has_classes:  # the excess of a wrong vote over the right one is |2p − 1|
        points = Sample(fresh, (truth > 0.5) * 1.0, np.abs(2 * truth - 1), blocks=np.zeros(size, np.int64))
    else:
        if population.grouped:  # the mean over the random effect
            nodes, weights = np.polynomial.hermite_e.hermegauss(9)
            scores = SIGNALS[population.signal](fresh)[:, None] + 0.5 * nodes
            truth = MEANS[population.family](scores) @ weights / weights.sum()
        points = Sample(fresh, truth, blocks=np.zeros(size, np.int64))
    with tempfile.TemporaryDirectory() as folder:
        file, stored = Path(folder, "table.parquet"), Path(folder, "rows")
        pl.DataFrame(x, FEATURES).with_columns(y=y, group=np.arange(len(y)) // GROUP_SIZE).write_parquet(file)
        storage.write_records(stored, records := read_table(study.data, study.validation, {}, file))
        source = TableSource(seed, family, study.data, study.validation, stored, records[0])
        (partition,) = source.records(range(0))
        splits = [partition.split(name) for name in partition.folds]
    splits = [
        split._replace(targets={"validation": split.targets["validation"], "points": points})
        for split in splits
    ]
    jobs, losses, true = list(roster.jobs(study, source, Path())), FoldLosses(family), {}

    def fit(job):
        collected = fit_and_evaluate(
            job, iter(splits), [ValidationLosses(job, partition), TrueLosses(job, partition)]
        )
        fresh = {}
        for (_, name), sums in collected[TrueLosses].sums.items():
            for at, learner in enumerate(job.learner.variants[: len(sums.bags)]):
                fitted = sums.bags[at, -1, 0]
                errors = fitted, fitted if sums.limit is None else sums.limit[at, 0]
                fresh.setdefault(model_of(learner, name, job.bagging.trees), []).append(errors)
        true.update({model: np.mean(errors, axis=0) / size for model, errors in fresh.items()})
        return collected

    for job in jobs:
        losses.add_validation(job, fit(job))
    chosen = pick(losses, jobs, fit).choices
    wanted = {CONSTANT, chosen.single.model, chosen.bag.model, Model(chosen.bag.model.learner, "single")}
    return verdict(standings.measures(losses, chosen, wanted)), chosen, true


def summary(population, tables):
    """The target is the mean, over tables, of the chosen bag's true error less the chosen single model's."""
    verdicts, choices, errors = zip(*(trial(population, seed) for seed in range(tables)), strict=True)
    singles, bags = (
        np.array([true[chosen[k].model] for chosen, true in zip(choices, errors, strict=True)])
        for k in (0, 1)
    )
    target = np.mean(bags[:, 0] - singles[:, 0])
    lower, upper = np.array([found.difference.interval() for found in verdicts]).T
    estimates = np.array([found.difference.value for found in verdicts])
    helps = target < 0 and bags[:, 0].mean() < np.mean([true[CONSTANT][0] for true in errors])

    def over_best(picked, k):
        """For endless bags, since those are what is chosen. A table's own grid may differ a little."""
        tried = [
            [true[model][1] for model in chosen[k].tried]
            for chosen, true in zip(choices, errors, strict=True)
        ]
        settings = min(map(len, tried))
        return picked[:, 1].mean() / np.mean([each[-settings:] for each in tried], axis=0).min()

    smooth = population.signal == "smooth"
    return population._asdict() | {
        "tables": tables,
        "coverage": np.mean((lower <= target) & (target <= upper)),
        "width": np.mean(upper - lower) / (2 * 1.96 * estimates.std(ddof=1)) if helps else None,
        "gain": -target / (estimates.std(ddof=1) or 1) if helps else None,
        "bias": (estimates.mean() - target) / (estimates.std(ddof=1) or 1),
        "false_helps": None if helps else np.mean([found.word == "helps" for found in verdicts]),
        "single_over_best": over_best(singles, 0) if smooth else None,
        "bag_over_best": over_best(bags, 1) if smooth else None,
    }
