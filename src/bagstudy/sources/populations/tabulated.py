"""The user's own table as a population: its rows are drawn with replacement, and given a new response."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bagstudy.errors import StudyError
from bagstudy.sources.design import MOST_CELLS, Profile
from bagstudy.sources.populations.population import (
    PROFILE_POINTS,
    SETS,
    KnownRows,
    Population,
    Weighted,
    midpoints,
)
from bagstudy.sources.samples import Sample
from bagstudy.study.scenarios import Scenario
from bagstudy.study.schema import Data, TableSpec

_NO_RESPONSE = "(no response)"


class PopulationTable(NamedTuple):
    x: np.ndarray
    names: list[str]
    levels: np.ndarray
    exposure: np.ndarray | None
    values: dict[str, np.ndarray]  # of each formula of the scenarios, by its text
    numbers: np.ndarray  # of its rows in the file


def read_population(spec: TableSpec, scenarios: Mapping[str, Scenario], path: Path) -> PopulationTable:
    """It is read like the table of a study, with a response of 0. Each scenario is checked on every row."""
    from bagstudy.sources.reading.coding import read_dataset

    keys = {
        formula: f"scenarios.{name}.{key}"
        for name, scenario in reversed([*scenarios.items()])
        for key, formula in scenario.formulas.items()
    }
    given: dict[str, Any] = dict(spec) | {"columns": spec.columns | {_NO_RESPONSE: "0"}}
    data = Data.model_construct(family="normal", response=_NO_RESPONSE, **given)
    try:
        dataset = read_dataset(data, path, truths={key: formula for formula, key in keys.items()})
    except StudyError as error:
        raise StudyError(renamed(str(error).replace(f" of {_NO_RESPONSE!r}", ""))) from None
    sample, values = dataset.sample, dict(zip(keys, np.asarray(dataset.sample.rates).T, strict=True))
    table = PopulationTable(
        sample.x, spec.features, dataset.encoding.level_counts, sample.exposure, values, dataset.rows
    )
    for named in scenarios.items():
        TablePopulation(*named, table).check()
    return table


def renamed(message: str) -> str:
    """The reading keys stand under `population` here, and not under `data`."""
    return re.sub(
        rf"(?<![\w'./\\-])data(?=:|\.({'|'.join(TableSpec.model_fields)})\b)", "population", message
    )


class TablePopulation(Population):
    def __init__(self, name: str, scenario: Scenario, table: PopulationTable) -> None:
        super().__init__(name, scenario)
        values = {key: table.values[formula] for key, formula in scenario.formulas.items()}
        if table.exposure is not None and scenario.exposure is None:
            values["exposure"] = table.exposure
        self.names, self.levels = table.names, table.levels
        self.all, self.numbers = KnownRows(table.x, values), table.numbers
        self.cells = Weighted.equally(self.all)

    def rows(self, size: int, rng: np.random.Generator) -> KnownRows:
        return self.all.take(rng.integers(len(self.numbers), size=size))

    def points(self, train_size: int, rng: np.random.Generator) -> Weighted:
        return (
            self.whole()
            if len(self.numbers) <= MOST_CELLS
            else Weighted.equally(self.rows(MOST_CELLS, rng), SETS)
        )

    def whole(self) -> Weighted:
        return Weighted.equally(self.all)

    def profile(self) -> Profile:
        """The truth is known for the table's own rows only, so it runs through those, by their true mean."""
        shares = midpoints(PROFILE_POINTS)
        line = self.all.take(
            np.argsort(self.all.mean, kind="stable")[(shares * len(self.numbers)).astype(int)]
        )
        return Profile(
            "percentile of the true mean", (100 * shares).tolist(), False, {}, Sample(line.x, line.mean), []
        )

    def check(self) -> None:
        self.refuse_invalid(
            self.all, lambda _, row: f" in row {self.numbers[row]}, counted from below the header"
        )
        self.refuse_idle(self.all)
