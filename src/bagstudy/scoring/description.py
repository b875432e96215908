"""All that a saved model holds beside its trees."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from bagstudy.encoding import Bounds, Column, Encoding
from bagstudy.families import Family
from bagstudy.sources.dataset import Dataset, Reading
from bagstudy.study import formulas
from bagstudy.study.values import Name, Section


class SavedFeature(Section):
    name: Name
    levels: Annotated[list[str], Field(min_length=1)] | None  # in the order of their codes; None for a number
    clip: Bounds
    range: tuple[float, float]  # of a number's training values after clipping, or of a category's codes


class Description(Section):
    family: str
    response: str
    classes: list[str]  # of the response, in the order of their codes
    tie: Annotated[int, Field(ge=0, le=1)] | None  # if the trees vote, the class that wins a tie
    features: Annotated[list[SavedFeature], Field(min_length=1)]
    reading: Reading

    @classmethod
    def of(cls, dataset: Dataset, family: Family, response: str) -> Self:
        rows = dataset.sample
        ranges = zip(np.nanmin(rows.x, axis=0), np.nanmax(rows.x, axis=0), strict=True)
        return cls(
            family=family.name,
            response=response,
            classes=dataset.classes,
            tie=int(family.constant(rows.y, rows.weight)) if family.has_classes else None,
            features=[
                SavedFeature(name=column.name, levels=column.levels, clip=column.clip, range=ends)
                for column, ends in zip(dataset.encoding.columns, ranges, strict=True)
            ],
            reading=dataset.reading,
        )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.tie is not None and len(self.classes) != 2:
            raise ValueError("trees that vote need two classes")
        if len({feature.name for feature in self.features}) < len(self.features):
            raise ValueError("a feature stands twice")
        later = {column.name for column in self.reading.computed}
        for column in self.reading.computed:
            if (used := set(formulas.columns(column.formula, column.name))) != set(
                column.inputs
            ) or used & later:
                raise ValueError(f"the formula of {column.name!r} does not match its columns")
            later.discard(column.name)
        return self

    @property
    def encoding(self) -> Encoding:
        return Encoding([Column(feature.name, feature.levels, feature.clip) for feature in self.features])
