"""Actual against expected, in cells of the held-out rows: by prediction, by feature and by period."""

from typing import NamedTuple

import numpy as np

from bagstudy.families import Family
from bagstudy.measures.balance import weighted_mean
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.groupings import Bands, Grouping, Levels, ValueGrouping, settle
from bagstudy.measures.held_out_rows import HeldOutRows
from bagstudy.measures.models import CHOSEN_BAG, Model

MOST_FEATURES = 24
MOVES = np.array([0.5, 0.75, 0.9, 1.1, 1.25, 1.5])  # the bag's rate over a tariff's, between bands of change
MOVE_LABELS = [
    "below −50%",
    "−50 to −25%",
    "−25 to −10%",
    "within 10%",
    "+10 to +25%",
    "+25 to +50%",
    "above +50%",
]


class Cell(NamedTuple):
    label: str
    rows: int
    exposure: float
    share: float  # of all the held-out exposure
    actual: Estimate  # per unit of exposure
    expected: dict[Model, float]
    typical: float | None = None  # a feature's one level here, or its middle value

    def totals(self, model: Model) -> tuple[float, float, float | None]:
        """The actual and the expected total, and their ratio."""
        actual, expected = self.actual.value * self.exposure, self.expected[model] * self.exposure
        return actual, expected, actual / expected if expected > 0 else None


class Diagnostics(NamedTuple):
    """For classes, `actual` and `expected` are shares of the most frequent class, except in `classes`."""

    calibration: dict[Model, list[Cell]]  # in bands of the model's own prediction, the lowest first
    features: dict[str, list[Cell]]
    periods: list[Cell]
    double_lift: dict[Model, list[Cell]]  # in bands of the bag's prediction over a tariff's
    moves: dict[Model, list[Cell]]  # in bands of the change from a tariff to the bag
    classes: list[Cell]  # each with the share of rows that are in it, and that each model puts there


def diagnostics(
    family: Family, held: HeldOutRows, models: list[Model], tariffs: list[Model], others: list[Grouping]
) -> Diagnostics:
    """`others` are further groupings that the report shows, which must be settled together with these."""
    dataset, sample, size = held.dataset, held.sample, len(held.dataset.rows)
    y, predictions = sample.y, {model: held.predictions[model] for model in models}
    periods, classes = None, None
    if len(dataset.periods.labels):
        periods = Levels(size, held.rows, dataset.periods.codes[held.rows], dataset.periods.labels)
    if family.has_classes:
        classes, common = Levels(size, held.rows, y, dataset.classes), np.bincount(y.astype(int)).argmax()
        y, predictions = (y == common) * 1.0, {model: (p == common) * 1.0 for model, p in predictions.items()}
    # Rounding must not part equal predictions, whatever the unit.
    ranked = {
        m: Bands(size, held.rows, _rounded(p)) for m, p in predictions.items() if not family.has_classes
    }
    ratios = {
        m: _rounded(predictions[CHOSEN_BAG] / predictions[m]) for m in tariffs if (predictions[m] > 0).all()
    }
    lifts = {model: Bands(size, held.rows, ratio) for model, ratio in ratios.items()}
    moves = {
        model: Levels(size, held.rows, np.searchsorted(MOVES, ratio), MOVE_LABELS)
        for model, ratio in ratios.items()
    }
    features: dict[str, ValueGrouping] = {
        name: Levels(size, held.rows, x, levels) if levels else Bands(size, held.rows, x)
        for (name, levels, _), x in zip(dataset.encoding.columns[:MOST_FEATURES], sample.x.T, strict=False)
    }
    settle(
        [
            *filter(None, [periods, classes]),
            *ranked.values(),
            *lifts.values(),
            *moves.values(),
            *features.values(),
            *others,
        ]
    )

    def summed(grouping: ValueGrouping | None) -> list[Cell]:
        cells = []
        for label, rows in grouping.cells() if grouping else ():
            weight = sample.weight[rows]
            expected = {model: float(np.average(p[rows], weights=weight)) for model, p in predictions.items()}
            share = float(weight.sum() / sample.weight.sum())
            cells.append(
                Cell(label, len(rows), float(weight.sum()), share, weighted_mean(sample, y, rows), expected)
            )
            cells[-1] = cells[-1]._replace(typical=grouping.typical(rows) if grouping else None)
        return cells

    calibration = {model: summed(bands) for model, bands in ranked.items()}
    most = max(map(len, calibration.values()), default=0)
    whole = [model for model, cells in calibration.items() if 2 * len(cells) > most]
    for model in (
        model for model in ranked if model not in whole and len(np.unique(predictions[model])) > most
    ):
        # Its own bands were refused for differing from another model's in only a few rows, so it takes those.
        calibration[model] = calibration[
            min(whole, key=lambda other: np.abs(predictions[other] - predictions[model]).mean())
        ]
    shares = []
    for cell, (_, rows) in zip(summed(classes), classes.cells() if classes else (), strict=True):
        codes = np.unique(sample.y[rows])
        expected = {model: float(np.isin(held.predictions[model], codes).mean()) for model in models}
        shares.append(
            cell._replace(actual=weighted_mean(sample, np.isin(sample.y, codes) * 1.0), expected=expected)
        )
    return Diagnostics(
        calibration=calibration,
        features={name: summed(cells) for name, cells in features.items()},
        periods=summed(periods),
        double_lift={model: summed(bands) for model, bands in lifts.items()},
        moves={model: summed(bands) for model, bands in moves.items()},
        classes=shares,
    )


def lift(cells: list[Cell]) -> list[tuple[float, float]]:
    """The shares of exposure and of the response, cumulated over bands. Empty if a total is below 0."""
    totals = np.array([cell.share * cell.actual.value for cell in cells])
    if totals.min() < 0 or not totals.any():
        return []
    return list(
        zip(
            np.cumsum([0, *(cell.share for cell in cells)]),
            np.cumsum([0, *totals]) / totals.sum(),
            strict=True,
        )
    )


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.round(values / (np.abs(values).mean() or 1), 9) * (np.abs(values).mean() or 1)
