"""From what was collected on the folds of a table to its case and its held-out predictions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from bagstudy.bagging import Resample, bag_sizes
from bagstudy.evaluation.collectors.collector import Collected
from bagstudy.evaluation.collectors.held_out import HeldOutPredictions
from bagstudy.evaluation.collectors.out_of_bag_losses import OutOfBagLosses
from bagstudy.evaluation.collectors.sample_losses import BlockLosses
from bagstudy.evaluation.targets import BAG, MEMBER, EnsembleName
from bagstudy.learners.learner import Job
from bagstudy.measures import diagnostics
from bagstudy.measures.case import Groups, TableCase
from bagstudy.measures.choices import Choice, choose
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT, GLM, Measures, Model, differences
from bagstudy.measures.outline import outline
from bagstudy.sources.partition import Partition
from bagstudy.sources.table_source import TableSource

Results = list[tuple[Job, Collected]]


def table_case(source: TableSource, partition: Partition, results: Results) -> tuple[TableCase, pl.DataFrame]:
    dataset, folds = partition.dataset, source.sizes.folds
    candidates = [job for job, _ in results if not job.learner.is_rival]
    losses = _FoldLosses(results)
    choices = [choose(losses.inner_errors(fold), candidates[0].bagging.trees) for fold in range(folds)]
    held = _HeldOut(partition, results, choices)
    shown = {model: held.fitted[model] for model in (GLM, CHOSEN_SINGLE, CHOSEN_BAG)}
    trees = {job.learner.name: nodes for job, kept in results if (nodes := kept[HeldOutPredictions].nodes)}
    drawn = max(trees, key=[choice.single.learner for choice in choices].count, default=None)
    groups = None
    if (codes := dataset.sample.groups) is not None:
        groups = Groups(
            int(codes.max()) + 1, len(np.intersect1d(*(codes[rows] for rows in partition.rows(0))))
        )
    case = TableCase(
        source=source,
        scenario="data",
        train_size=len(dataset.rows),
        learners=[job.learner for job in candidates],
        bagging=candidates[0].bagging,
        replicates=folds,
        measures=losses.measures(choices)
        | held.floored
        | diagnostics.measures(source.family, held.sample, held.fitted, held.refitted),
        counts=dataset.counts,
        held_out=len(held.rows),
        mean=dataset.sample.mean,
        groups=groups,
        choices=choices,
        diagnostics=diagnostics.tables(source.family, dataset, held.sample, shown, held.refitted),
        drawn=drawn,
        outline=outline(dataset, partition.rows(0)[0], trees[drawn]) if drawn else None,
    )
    return case, held.frame()


def _model(job: Job, name: EnsembleName) -> Model:
    """The model that all the members of an ensemble make together."""
    if isinstance(name, Resample):
        return Model(job.learner.name, "bagged", name, job.bagging.trees)
    return (
        CONSTANT if name == "constant" else GLM if job.learner.is_rival else Model(job.learner.name, "single")
    )


def _stages(job: Job, name: EnsembleName, losses: np.ndarray) -> Iterator[tuple[Model, np.ndarray]]:
    if isinstance(name, Resample):
        yield Model(job.learner.name, "member", name), losses[MEMBER, -1]
        for stage, trees in enumerate(bag_sizes(job.bagging.trees)):
            yield _model(job, name)._replace(trees=trees), losses[BAG, stage]
    else:
        yield _model(job, name), losses[BAG, 0]


def _mean(sums: Iterable[np.ndarray], counts: Iterable[np.ndarray]) -> Estimate:
    """Over all folds. A row stays in one block throughout, however many folds it trains."""
    return Estimate.ratio(np.sum(list(sums), axis=0), np.sum(list(counts), axis=0), "blocks")


class _FoldLosses:
    def __init__(self, results: Results) -> None:
        # Per model, measure and fold: the sum and the row count of each block.
        self.sums: dict[tuple[Model, str], dict[int, tuple[np.ndarray, np.ndarray]]] = defaultdict(dict)
        for job, collected in results:
            scored = collected[BlockLosses].sums
            for split in dict.fromkeys(split for split, *_ in scored):
                prefix = "inner_" if split.purpose == "inner" else ""
                for (own, target, name), (losses, rows) in scored.items():
                    for model, sums in _stages(job, name, losses) if own == split else ():
                        self.sums[model, f"{prefix}{target}_error"][split.number] = sums, rows
                for (own, name), (losses, rows, trees) in collected[OutOfBagLosses].sums.items():
                    for stage, count in enumerate(bag_sizes(job.bagging.trees) if own == split else ()):
                        model, training = (
                            _model(job, name)._replace(trees=count),
                            scored[split, "training", name].rows,
                        )
                        self.sums[model, "out_of_bag_error"][split.number] = losses[stage], rows[stage]
                        self.sums[model, "out_of_bag_trees"][split.number] = trees[stage], rows[stage]
                        self.sums[model, "share_never_out_of_bag"][split.number] = (
                            training - rows[stage],
                            training,
                        )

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


class _HeldOut:
    """Each held-out row's prediction by each model, and by its refit on the inner training set."""

    def __init__(self, partition: Partition, results: Results, choices: list[Choice]) -> None:
        self.dataset, fold = partition.dataset, np.full(len(partition.order), -1)
        for number in range(len(choices)):
            fold[partition.rows(number)[1]] = number
        self.rows = np.flatnonzero(fold >= 0)
        self.sample, self.fold = self.dataset.sample.take(self.rows), fold[self.rows]
        self.fitted: dict[Model, np.ndarray] = defaultdict(lambda: np.empty(len(self.rows)))
        self.refitted: dict[Model, np.ndarray] = defaultdict(lambda: np.empty(len(self.rows)))
        floored: dict[Model, np.ndarray] = defaultdict(lambda: np.zeros(len(choices)))
        for job, collected in results:
            for (split, name), predicted in collected[HeldOutPredictions].predicted.items():
                model, inner = _model(job, name), split.purpose == "inner"
                (self.refitted if inner else self.fitted)[model][self.fold == split.number] = predicted.values
                if predicted.floored and not inner:
                    floored[model][split.number] = predicted.floored
        for number, choice in enumerate(choices):
            for predictions in (self.fitted, self.refitted):
                for chosen, model in choice.picks:
                    predictions[chosen][self.fold == number] = predictions[model][self.fold == number]
        sizes = np.bincount(self.fold)
        self.floored = {
            (model, "share_floored"): Estimate.ratio(n, sizes, "folds") for model, n in floored.items()
        }

    def frame(self) -> pl.DataFrame:
        classes = pl.Series(self.dataset.classes)
        columns = {
            _column_name(model): classes.gather(values.astype(np.int64)) if len(classes) else values
            for model, values in self.fitted.items()
        }
        return pl.DataFrame({"row": self.dataset.rows[self.rows], "fold": self.fold + 1, **columns}).sort(
            "row"
        )


def _column_name(model: Model) -> str:
    resample = (
        model.resample and f"{'with' if model.resample.replace else 'without'}:{model.resample.fraction:.6g}"
    )
    return ":".join(part for part in (model.kind, model.learner, resample) if part)
