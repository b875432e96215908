"""Each held-out row of a table, with its prediction by each model."""

from collections import defaultdict

import numpy as np
import polars as pl

from bagstudy.evaluation.collectors.collector import Collected
from bagstudy.evaluation.collectors.held_out import HeldOutPredictions
from bagstudy.learners.learner import Job
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.fold_losses import model_of
from bagstudy.measures.models import Measures, Model
from bagstudy.sources.partition import Partition


class HeldOutRows:
    """Those of the first repeat, in which each is held out once."""

    def __init__(self, partition: Partition) -> None:
        self.dataset, fold = partition.dataset, np.full(len(partition.order), -1)
        for split in partition.reported:
            fold[partition.rows(split)[1]] = split.number
        self.rows = np.flatnonzero(fold >= 0)
        self.sample, self.fold = self.dataset.sample.take(self.rows), fold[self.rows]
        self.predictions: dict[Model, np.ndarray] = defaultdict(lambda: np.empty(len(self.rows)))
        self._floored: dict[Model, np.ndarray] = defaultdict(lambda: np.zeros(len(partition.reported)))

    def add(self, job: Job, collected: Collected) -> None:
        for (split, name), predicted in collected[HeldOutPredictions].predicted.items():
            model = model_of(job.learner, name, job.bagging.trees)
            self.predictions[model][self.fold == split.number] = predicted.values
            if predicted.floored:
                self._floored[model][split.number] = predicted.floored

    def floored(self) -> Measures:
        sizes = np.bincount(self.fold)
        return {
            (model, "share_floored"): Estimate.ratio(n, sizes, "folds") for model, n in self._floored.items()
        }

    def frame(self) -> pl.DataFrame:
        classes = pl.Series(self.dataset.classes)
        columns = {
            _column_name(model): classes.gather(values.astype(np.int64)) if len(classes) else values
            for model, values in self.predictions.items()
        }
        return pl.DataFrame({"row": self.dataset.rows[self.rows], "fold": self.fold + 1, **columns}).sort(
            "row"
        )


def _column_name(model: Model) -> str:
    resample = (
        model.resample and f"{'with' if model.resample.replace else 'without'}:{model.resample.fraction:.6g}"
    )
    return ":".join(part for part in (model.kind, model.learner, resample) if part)
