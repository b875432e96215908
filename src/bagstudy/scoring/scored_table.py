"""A table's rows with their predictions, batch by batch, and a count of what deserves a look."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import polars as pl

from bagstudy.errors import StudyError
from bagstudy.scoring import new_rows
from bagstudy.scoring.saved_model import SavedModel
from bagstudy.sources.reading import total_rows
from bagstudy.sources.reading.marks import KEPT, ROW, STORED
from bagstudy.sources.reading.numerals import Values, spelt

FLAGS = {
    "unseen_level": "a level that the study never saw",
    "outside_range": "a value outside the study's range",
}
_OWN = ("row", "prediction", "expected_total", *FLAGS)
_LINES = {"title_lines": "title", "footer_lines": "footer", "empty_lines": "empty"}


class ScoredTable:
    def __init__(
        self, model: SavedModel, keep: Sequence[str], dialect: new_rows.Dialect, threads: int
    ) -> None:
        self.model, self.keep, self.dialect, self.threads = model, list(dict.fromkeys(keep)), dialect, threads
        for name in (name for name in keep if name in _OWN):
            raise StudyError(f"--keep: the output has its own column {name!r}. Rename the table's column.")
        self.rows, self.without_total, self.lacks_exposure = 0, 0, False
        self.flagged, self.lines = Counter[str](), Counter[str]()
        self.by_feature = {flag: Counter[str]() for flag in FLAGS}

    def batches(self, path: Path, progress: Callable[[int, int], None]) -> Iterator[pl.DataFrame]:
        """`progress` gets the rows that are done and about how many there are, first before any is read."""
        about = self.model.description
        with new_rows.opened(path, about, self.keep, self.dialect) as cells:
            progress(0, cells.rows)
            mark: str | None = about.reading.decimal if cells.separator == about.reading.separator else None
            for batch in cells.batches:
                values = new_rows.values_of(batch, about, self.dialect, mark, cells.separator)
                yield self._scored(values)
                mark = values.mark or mark
                progress(self.rows, cells.rows)
            self.lines = cells.counts
        if not self.rows:
            raise StudyError(f"{path.name} has no rows below its header.")

    def _scored(self, values: Values) -> pl.DataFrame:
        about, batch = self.model.description, values.table
        total_rows.refuse_labelled(batch, self.model.columns)
        scores, exposure = self.model.scores(values, self.threads), new_rows.exposure(values, about)
        columns = {"row": batch[ROW].cast(pl.Int64), **{n: _as_held(batch[KEPT + n]) for n in self.keep}}
        columns["prediction"] = scores.prediction
        if exposure is not None:
            columns["expected_total"] = scores.prediction * exposure
            self.without_total += exposure.null_count()
        for flag in FLAGS:
            found = getattr(scores, flag)
            columns[flag] = pl.Series(found.any(axis=1))
            self.flagged[flag] += int(columns[flag].sum())
            self.by_feature[flag] += Counter(
                {feature.name: int(n) for feature, n in zip(about.features, found.sum(axis=0), strict=True)}
            )
        self.rows += len(batch)
        self.lacks_exposure = bool(about.reading.exposure) and exposure is None
        return pl.DataFrame(columns)

    def remarks(self) -> Iterator[str]:
        for flag, what in FLAGS.items():
            features = ", ".join(f"{name} {count:,}" for name, count in self.by_feature[flag].most_common())
            yield f"Rows with {what}: {self.flagged[flag]:,}{f' ({features})' * bool(features)}."
        if self.without_total:
            yield (
                f"Rows with a missing or negative exposure, and so no expected total: {self.without_total:,}."
            )
        if self.lacks_exposure:
            needed = " and ".join(map(repr, new_rows.exposure_sources(self.model.description)))
            yield f"There is no expected total, since the exposure needs {needed} in the table."
        if lines := [f"{self.lines[kind]:,} {word}" for kind, word in _LINES.items() if self.lines[kind]]:
            yield f"Lines that are no rows: {', '.join(lines)}."


def _as_held(column: pl.Series) -> pl.Series:
    """A workbook's column of numbers stays numbers. All cells of a text file are text."""
    if column.dtype != pl.String:
        return column
    column = column.replace("", None)
    if not (column.count() and column.str.starts_with(STORED).all()):
        return spelt(column)
    whole = spelt(column).cast(pl.Int64, strict=False)
    return whole if whole.count() == column.count() else spelt(column).cast(pl.Float64)
