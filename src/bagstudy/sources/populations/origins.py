"""Where a simulation's features come from, as far as a plan must know. It needs neither polars nor rows."""

from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bagstudy import storage
from bagstudy.study.scenarios import FeatureSpec, Scenario, combinations

if TYPE_CHECKING:
    from bagstudy.sources.populations.designed import DesignedPopulation
    from bagstudy.sources.populations.tabulated import PopulationTable, TablePopulation


class Extent(NamedTuple):
    widths: dict[str, int]  # by feature: the columns that it has for an estimator
    cells: float  # the distinct rows that it can have, at most
    has_exposure: bool = False


@dataclass(frozen=True)
class Designed:
    features: dict[str, FeatureSpec]

    @property
    def extent(self) -> Extent:
        widths = {
            each: len(spec.levels or [0]) for name, spec in self.features.items() for each in spec.names(name)
        }
        return Extent(widths, combinations(self.features))

    def population(self, name: str, scenario: Scenario) -> "DesignedPopulation":
        from bagstudy.sources.populations.designed import DesignedPopulation

        return DesignedPopulation(name, scenario, self.features)

    def check(self, name: str, scenario: Scenario) -> None:
        self.population(name, scenario).check()


@dataclass(frozen=True)
class Tabulated:
    stored: Path  # its extent and its table, in a file that is named by all that they depend on
    extent: Extent = field(repr=False)

    @staticmethod
    def records(table: "PopulationTable") -> tuple[Extent, "PopulationTable"]:
        widths = dict(zip(table.names, table.levels.clip(1).tolist(), strict=True))
        return Extent(widths, len(table.x), table.exposure is not None), table

    def population(self, name: str, scenario: Scenario) -> "TablePopulation":
        from bagstudy.sources.populations.tabulated import TablePopulation

        return TablePopulation(name, scenario, next(islice(storage.read_records(self.stored), 1, None)))

    def check(self, name: str, scenario: Scenario) -> None:
        """That was done when the table was read."""
