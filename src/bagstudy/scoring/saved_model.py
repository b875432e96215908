"""A saved model, and its predictions for rows that have been read."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bagstudy import tree
from bagstudy.scoring import new_rows
from bagstudy.scoring.description import Description
from bagstudy.scoring.frames import frame_cells
from bagstudy.sources.reading.numerals import Values


def as_votes(forest: tree.Forest) -> tree.Forest:
    """Leaves that hold the probability of class 1 become that class where it is above one half."""
    return forest._replace(number=np.where(forest.child, forest.number, forest.number > 0.5))


class Scores(NamedTuple):
    prediction: pl.Series
    unseen_level: np.ndarray  # [row, feature]
    outside_range: np.ndarray  # likewise


@dataclass(frozen=True, eq=False)
class SavedModel:
    """The trees of a study, with the encoding that takes a table's rows to them."""

    description: Description = field(repr=False)
    forest: tree.Forest = field(repr=False)

    def __repr__(self) -> str:
        about = self.description
        return f"<SavedModel of {about.response!r}: {about.family}, trees={self.forest.trees}>"

    @property
    def columns(self) -> list[str]:
        """The columns that a table needs: the features, or what they are computed from."""
        return list(new_rows.feature_sources(self.description))

    def predict(self, frame: Any, threads: int = 1) -> np.ndarray:
        """A prediction for each row of a polars or pandas frame: per unit of exposure, or a class's label."""
        reading = self.description.reading
        cells = frame_cells(frame, new_rows.feature_sources(self.description))
        values = new_rows.values_of(cells, self.description, new_rows.Dialect(), reading.decimal or ".")
        return self.scores(values, threads).prediction.to_numpy(writable=True)

    def scores(self, values: Values, threads: int) -> Scores:
        about, x = self.description, new_rows.encoded(values, self.description)
        points = tree.points(x)
        if about.tie is None:
            prediction = pl.Series(tree.predict_mean(self.forest, points, threads))
        else:
            share = tree.predict_mean(as_votes(self.forest), points, threads)
            prediction = pl.Series(about.classes).gather(np.where(share == 0.5, about.tie, share > 0.5))
        low, high = np.array([feature.range for feature in about.features]).T
        outside, is_category = (x < low) | (x > high), self.forest.levels > 0
        return Scores(prediction, outside & is_category, outside & ~is_category)
