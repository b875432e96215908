"""From what was collected on the folds of a table to its case and its held-out predictions."""

import numpy as np
import polars as pl

from bagstudy.evaluation.collectors.collector import Collected
from bagstudy.evaluation.collectors.held_out import HeldOutPredictions
from bagstudy.evaluation.collectors.sample_losses import ValidationLosses
from bagstudy.evaluation.refits import fit_and_evaluate
from bagstudy.learners.comparators import ColumnRival
from bagstudy.learners.learner import Job
from bagstudy.learners.trees import Tree
from bagstudy.measures import balance, drivers, standings
from bagstudy.measures.case import Groups, TableCase
from bagstudy.measures.diagnostics import Cell, diagnostics
from bagstudy.measures.drift import drifts
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.fold_losses import FoldLosses
from bagstudy.measures.held_out_rows import HeldOutRows
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, CONSTANT, Model, rival
from bagstudy.measures.outline import Outline
from bagstudy.measures.picks import pick
from bagstudy.measures.variance import variances
from bagstudy.sources.partition import Partition
from bagstudy.sources.table_source import TableSource


def table_case(
    source: TableSource, partition: Partition, results: list[tuple[Job, Collected]], threads: int
) -> tuple[TableCase, pl.DataFrame]:
    failures = {job.learner.name: collected.failure for job, collected in results if collected.failure}
    results = [(job, collected) for job, collected in results if not collected.failure]
    jobs, dataset = [job for job, _ in results], partition.dataset
    losses, held = FoldLosses(source.family), HeldOutRows(partition)
    for job, collected in results:
        losses.add_validation(job, collected)

    def refit(job: Job) -> Collected:
        splits = (partition.split(name) for name in partition.folds if name.purpose == "main")
        judged = (split._replace(targets={"validation": split.targets["validation"]}) for split in splits)
        return fit_and_evaluate(
            job, judged, [HeldOutPredictions(job, partition), ValidationLosses(job, partition)], threads
        )

    chosen, single, bag, refitted = pick(losses, jobs, refit)
    listed = [(job, collected) for job, collected in results if job.learner.variants == [job.learner]]
    for job, collected in listed:
        losses.add_training(job, collected)
    kept = {job.learner: (job, collected) for job, collected in listed + refitted}
    for job, collected in kept.values():
        held.add(job, collected)
    held.predictions |= {name: held.predictions[choice.model] for name, choice in chosen.by_name.items()}

    # Of a search's other bags, only the whole ones are reported.
    grown = {(job.learner.name, resample) for job, _ in kept.values() for resample in job.bagging.resamples}
    wanted = {
        m for m, _ in losses.sums if (m.learner, m.resample) in grown or m.trees in (None, bag.bagging.trees)
    }
    variance, half = variances(partition, single, bag, chosen.bag.model, threads)
    rivals = [job.learner for job in jobs if job.learner.is_rival]
    shown = [CHOSEN_BAG, CHOSEN_SINGLE, *(rival(learner.name) for learner in rivals)]
    tariffs = [rival(learner.name) for learner in rivals if isinstance(learner, ColumnRival)]
    training, nodes = (
        partition.rows(partition.reported[0])[0],
        kept[single.learner][1][HeldOutPredictions].nodes,
    )
    outline = Outline(dataset, training, nodes) if nodes else None
    cells = diagnostics(source.family, held, shown, tariffs, [outline] if outline else [])
    splines = {rival("gam"): job for job in jobs if job.learner.is_rival and job.learner.name == "gam"}
    is_cross_validated = partition.choosing[0].purpose == "main"
    periods = (
        [] if is_cross_validated or source.family.has_classes else cells.periods or [_whole(held, shown)]
    )
    case = TableCase(
        source=source,
        scenario="data",
        train_size=len(dataset.rows),
        learners=[learner for job in jobs if not job.learner.is_rival for learner in job.learner.variants],
        bagging=next(job.bagging for job in jobs if job.bagging.resamples),
        replicates=len(partition.reported),
        measures=standings.measures(losses, chosen, wanted)
        | held.floored()
        | balance.measures(source.family, held.sample, held.predictions)
        | variance,
        rivals=rivals,
        failures=failures,
        categories={column.name for column in dataset.encoding.columns if column.levels},
        event=dataset.event,
        classes=dataset.classes,
        usual_class=_usual_class(held),
        is_search=isinstance(bag.learner, Tree) and bag.learner.in_search,
        counts=dataset.counts,
        held_out=len(held.rows),
        mean=dataset.sample.mean,
        groups=_groups(partition),
        choices=chosen,
        half=half,
        diagnostics=cells,
        importance=_importance(partition, bag, losses.mean(CONSTANT, "validation_error").value, threads),
        partial_dependence=_partial_dependence(
            partition, cells.features, splines | {CHOSEN_SINGLE: single, CHOSEN_BAG: bag}, threads
        ),
        drifts=drifts(periods, len(training), [model for model in shown if model not in tariffs]),
        outline=outline.frame() if outline else None,
    )
    return case, held.frame()


def _importance(partition: Partition, bag: Job, scale: float, threads: int) -> dict[str, Estimate]:
    rises = zip(partition.dataset.encoding.columns, drivers.importance(partition, bag, threads), strict=True)
    return {
        column.name: rise / (scale or 1.0) for column, rise in sorted(rises, key=lambda pair: -pair[1].value)
    }


def _partial_dependence(
    partition: Partition, features: dict[str, list[Cell]], jobs: dict[Model, Job], threads: int
) -> dict[str, dict[Model, list[tuple[Cell, float]]]]:
    """From the last fold's fits, which under validation in time have seen the most periods."""
    cells = {name: [cell for cell in each if cell.typical is not None] for name, each in features.items()}
    grids = [[float(cell.typical or 0) for cell in each] for each in cells.values()]
    found: dict[str, dict[Model, list[tuple[Cell, float]]]] = {name: {} for name in cells if cells[name]}
    for model, job in jobs.items() if found and not partition.dataset.classes else ():
        means = drivers.partial_dependence(partition.split(partition.reported[-1]), job, grids, threads)
        for name, values in (
            (name, values) for name, values in zip(cells, means, strict=True) if name in found
        ):
            found[name][model] = list(zip(cells[name], values.tolist(), strict=True))
    return found


def _usual_class(held: HeldOutRows) -> tuple[str, float] | None:
    if not held.dataset.classes:
        return None
    picks = np.array([held.predictions[CHOSEN_BAG], held.predictions[CHOSEN_SINGLE]], dtype=np.int64)
    code = int(np.bincount(picks.ravel()).argmax())
    return held.dataset.classes[code], float((picks == code).mean(axis=1).min())


def _whole(held: HeldOutRows, models: list[Model]) -> Cell:
    sample = held.sample
    expected = {model: balance.weighted_mean(sample, held.predictions[model]).value for model in models}
    return Cell(
        "", len(held.rows), float(sample.weight.sum()), 1, balance.weighted_mean(sample, sample.y), expected
    )


def _groups(partition: Partition) -> Groups | None:
    if (codes := partition.dataset.sample.groups) is None:
        return None
    parted = np.intersect1d(*(codes[rows] for rows in partition.rows(partition.reported[0])))
    return Groups(int(codes.max()) + 1, len(parted))
