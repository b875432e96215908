"""From the folds of a data study to its case and its held-out predictions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from bagstudy.data.bags import HeldOut, Scores
from bagstudy.data.folds import NEVER
from bagstudy.data.splits import Part, Table
from bagstudy.fitting.ensembles import Name
from bagstudy.job import Job, Resample, ladder
from bagstudy.measures import diagnostics
from bagstudy.measures.case import Case, differences
from bagstudy.measures.choices import Choice, choose
from bagstudy.measures.estimate import CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT, GLM, Estimate, Measures, Model
from bagstudy.measures.outline import outline


class Folds(NamedTuple):
    job: Job
    held_out: Iterable[HeldOut]
    scores: Iterable[Scores]


def summarise(table: Table, learners: list[Folds]) -> tuple[Case, pl.DataFrame]:
    folds = int(table.fold.max()) + 1
    case = Case([job for job, *_ in learners if not job.is_glm], len(table.rows), folds)
    losses = _Losses(learners)
    choices = [choose(losses.inner_errors(fold), case.job.trees) for fold in range(folds)]
    case.measures = losses.measures(choices)
    held = _Predictions(table, learners, choices)
    case.measures |= held.floored | diagnostics.measures(case.family, held.sample, held.fitted, held.refitted)
    shown = {model: held.fitted[model] for model in (GLM, CHOSEN_SINGLE, CHOSEN_BAG)}
    case.tables = diagnostics.tables(case.family, table, held.sample, shown, held.refitted)
    case.facts = table.counts | {
        "choices": choices,
        "held_out": len(held.sample.y),
        "mean": table.sample.mean,
    }
    case.facts |= _group_counts(table)
    if drawn := _best_tree(choices, held.nodes):
        case.tables["outline"], case.facts["drawn"] = outline(table, held.nodes[drawn]), drawn
    return case, held.frame()


def _whole(job: Job, name: Name) -> Model:
    if isinstance(name, Resample):
        return Model(job.learner, "bagged", name, job.trees)
    return CONSTANT if name == "constant" else GLM if job.is_glm else Model(job.learner, "single")


def _stages(job: Job, name: Name, losses: np.ndarray) -> Iterator[tuple[Model, np.ndarray]]:
    if not isinstance(name, Resample):
        yield _whole(job, name), losses[0, 0]
        return
    yield Model(job.learner, "member", name), losses[1, -1]
    for stage, trees in enumerate(ladder(job.trees)):
        yield Model(job.learner, "bagged", name, trees), losses[0, stage]


def _mean(sums: Iterable[np.ndarray], counts: Iterable[np.ndarray]) -> Estimate:
    """Over all folds. A row stays in one block throughout, however many folds it trains."""
    return Estimate.ratio(np.sum(list(sums), axis=0), np.sum(list(counts), axis=0), "blocks")


class _Losses:
    def __init__(self, learners: list[Folds]) -> None:
        # Per measure, model and fold: the sum and the row count of each block.
        self.sums: dict[tuple[Model, str], dict[int, tuple[np.ndarray, np.ndarray]]] = defaultdict(dict)
        for job, _, scored in learners:
            for scores in scored:
                self._add(job, scores)

    def _add(self, job: Job, scores: Scores) -> None:
        fold, prefix = scores.part.fold, "inner_" if scores.part.inner else ""
        for (target, name), losses in scores.losses.items():
            for model, sums in _stages(job, name, losses):
                self.sums[model, f"{prefix}{target}_error"][fold] = sums, scores.rows[target]
        for name, (losses, rows, trees) in scores.out_of_bag.items():
            for stage, count in enumerate(ladder(job.trees)):
                model, training = _whole(job, name)._replace(trees=count), scores.rows["training"]
                self.sums[model, "out_of_bag_error"][fold] = losses[stage], rows[stage]
                self.sums[model, "out_of_bag_trees"][fold] = trees[stage], rows[stage]
                self.sums[model, "share_never_out_of_bag"][fold] = training - rows[stage], training

    def inner_errors(self, fold: int) -> dict[Model, float]:
        inner = {model: folds[fold] for (model, name), folds in self.sums.items() if name.startswith("inner")}
        return {model: sums.sum() / rows.sum() for model, (sums, rows) in inner.items()}

    def measures(self, choices: list[Choice]) -> Measures:
        for fold, choice in enumerate(choices):
            for chosen, model in choice.picks:
                self.sums[chosen, "validation_error"][fold] = self.sums[model, "validation_error"][fold]
        means = {key: _mean(*zip(*folds.values(), strict=True)) for key, folds in self.sums.items()}
        measures = {key: estimate for key, estimate in means.items() if not np.isnan(estimate.value)}
        for (model, name), estimate in means.items():
            for other in (CONSTANT, GLM, CHOSEN_SINGLE):
                if name == "validation_error" and model != other:
                    measures[model, f"{name}_vs_{other.kind}"] = estimate - means[other, name]
        return measures | differences(measures, ("validation_error",))


class _Predictions:
    """Each held-out row's prediction by each model, and by its refit on the inner training set."""

    def __init__(self, table: Table, learners: list[Folds], choices: list[Choice]) -> None:
        self.table, self.rows = table, np.flatnonzero(table.fold != NEVER)
        self.sample, self.fold = table.sample.take(self.rows), table.fold[self.rows]
        self.fitted: dict[Model, np.ndarray] = defaultdict(lambda: np.empty(len(self.rows)))
        self.refitted: dict[Model, np.ndarray] = defaultdict(lambda: np.empty(len(self.rows)))
        self.nodes: dict[str, list] = {}
        floored: dict[Model, np.ndarray] = defaultdict(lambda: np.zeros(len(choices)))
        for job, records, _ in learners:
            for record in records:
                rows = np.flatnonzero(self.fold == record.part.fold)
                for name, predicted in record.predictions.items():
                    (self.refitted if record.part.inner else self.fitted)[_whole(job, name)][rows] = predicted
                    if not record.part.inner and record.floored[name]:
                        floored[_whole(job, name)][record.part.fold] = record.floored[name]
                if record.part == Part(0, False) and record.nodes:
                    self.nodes[job.learner] = record.nodes
        for fold, choice in enumerate(choices):
            for predictions in (self.fitted, self.refitted):
                for chosen, model in choice.picks:
                    predictions[chosen][self.fold == fold] = predictions[model][self.fold == fold]
        sizes = np.bincount(self.fold)
        self.floored = {
            (model, "share_floored"): Estimate.ratio(n, sizes, "folds") for model, n in floored.items()
        }

    def frame(self) -> pl.DataFrame:
        classes = pl.Series(self.table.classes)
        columns = {
            _column_name(model): classes.gather(values.astype(np.int64)) if self.table.classes else values
            for model, values in self.fitted.items()
        }
        return pl.DataFrame({"row": self.table.rows[self.rows], "fold": self.fold + 1, **columns}).sort("row")


def _column_name(model: Model) -> str:
    way = (
        model.resample and f"{'with' if model.resample.replace else 'without'}:{model.resample.fraction:.6g}"
    )
    return ":".join(part for part in (model.kind, model.learner, way) if part)


def _best_tree(choices: list[Choice], trees: dict[str, list]) -> str | None:
    """The tree that most folds chose."""
    picks = [choice.single.learner for choice in choices]
    return max(trees, key=picks.count, default=None)


def _group_counts(table: Table) -> dict[str, int]:
    if (groups := table.sample.groups) is None:
        return {}
    on_both_sides = np.intersect1d(groups[table.fold == 0], groups[table.fold != 0])
    return {"groups": int(groups.max()) + 1, "groups_on_both_sides": len(on_both_sides)}
