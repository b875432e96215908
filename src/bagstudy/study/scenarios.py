"""The keys that describe a simulated population: its features and its scenarios."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from bagstudy.families import DISTRIBUTIONS, Distribution, Family
from bagstudy.study import limits
from bagstudy.study.values import Distinct, Either, Name, Number, Positive, Section, Whole, distinct

Power = Annotated[Number, Field(gt=1, lt=2)]
Formula = Annotated[str, Field(min_length=1, max_length=20_000)]
Correlation = Annotated[Number, Field(ge=-1, le=1)]
_KINDS = ("levels", "integers", "uniform", "normal", "formula")


def _is_formula(value: Any) -> bool:
    """Text that looks like one number is taken for one, even if it is misspelt."""
    return isinstance(value, str) and not re.fullmatch(r"[-+]?[\d.,_ ]+([eE][-+]?\d+|/[\d. ]+)?", value)


def check_power(family: Family, power: float | None) -> None:
    if family.has_power and power is None:
        raise ValueError(f"the {family.name} family needs power, between 1 and 2, such as power: 1.5")
    if not family.has_power and power is not None:
        raise ValueError(f"the {family.name} family takes no power; remove it")


class FeatureSpec(Section):
    """A feature, or a group of them. Give exactly one of levels, integers, uniform, normal and formula."""

    levels: Annotated[list[Any], Field(min_length=1, max_length=limits.LEVELS)] | None = None
    """The categories."""
    probabilities: list[Annotated[Number, Field(ge=0)]] | None = None
    """One per level; equal by default."""
    integers: tuple[Whole, Whole] | None = None
    """The lowest and highest value, both included."""
    uniform: tuple[Number, Number] | None = None
    """The two ends."""
    normal: tuple[Number, Positive] | None = None
    """The mean and standard deviation."""
    formula: Formula | None = None
    """A SQL expression in the drawn features, and in those with a formula that stand above this one."""
    count: Annotated[Whole, Field(ge=1, le=limits.FEATURES)] | None = None
    """Makes a group of so many features: x becomes x1, x2 and so on."""
    correlation: Correlation | None = None
    """Between any two features of a normal group."""
    autocorrelation: Correlation | None = None
    """Of a normal group: features i and j have this correlation to the power of |i - j|."""

    @field_validator("levels")
    @classmethod
    def _one_kind(cls, levels: list[Any] | None) -> list[Any] | None:
        if levels is None:
            return None
        kinds = {type(level) for level in levels}
        if not kinds <= {str, int, float, bool}:
            raise ValueError("each level should be a word or a number; put null or none in quotes")
        alike = kinds == {bool} or kinds <= {int, float}
        return distinct(levels if alike else [str(v).lower() if type(v) is bool else str(v) for v in levels])

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            raise ValueError("give exactly one of levels, integers, uniform, normal and formula")
        if (ends := self.integers or self.uniform) and ends[0] > ends[1]:
            raise ValueError(f"write the lower end first: [{ends[1]}, {ends[0]}]")
        if self.probabilities is not None:
            if len(self.probabilities) != len(self.levels or []):
                raise ValueError("probabilities go with levels, one for each level")
            if not math.isclose(total := sum(self.probabilities), 1, abs_tol=1e-6):
                raise ValueError(f"probabilities sum to {total:.7g} and must sum to 1; thirds can be 1/3")
        return self

    @model_validator(mode="after")
    def _possible_correlation(self) -> Self:
        given = [key for key in ("correlation", "autocorrelation") if getattr(self, key) is not None]
        if len(given) > 1:
            raise ValueError("give either correlation or autocorrelation")
        if given and not (self.normal and self.count):
            raise ValueError(f"{given[0]} needs a group of normal features, such as normal: [0, 1], count: 5")
        if self.correlation and self.count and 1 + (self.count - 1) * self.correlation < -1e-12:
            raise ValueError(f"{self.count} features cannot all correlate below -1/{self.count - 1}")
        return self

    def names(self, name: str) -> list[str]:
        return [f"{name}{number + 1}" for number in range(self.count)] if self.count else [name]

    @property
    def values(self) -> float:
        """How many values one of its features takes."""
        return (
            self.integers[1] - self.integers[0] + 1 if self.integers else len(self.levels or ()) or math.inf
        )


def combinations(features: Mapping[str, FeatureSpec]) -> float:
    """How many different rows these features can make."""
    drawn = (spec for spec in features.values() if not spec.formula)
    return math.prod(float(spec.values) for spec in drawn for _ in range(spec.count or 1))


class Scenario(Section):
    """How the response depends on the features."""

    family: Literal[*DISTRIBUTIONS]  # type: ignore[valid-type]
    """The response's distribution. It sets the split criterion and the loss."""
    mean: Formula
    """The true mean per unit of exposure, as a SQL expression in the features."""
    sd: Annotated[Annotated[Number, Field(ge=0, le=1e59)] | Formula, Either(_is_formula)] | None = None
    """The noise's standard deviation, as a number or a formula (normal only)."""
    snr: Annotated[Number, Field(ge=1e-12)] | None = None
    """In place of sd: the variance of the true mean over that of the noise (normal only)."""
    exposure: Annotated[Annotated[Number, Field(ge=1e-59, le=1e59)] | Formula, Either(_is_formula)] | None = (
        None
    )
    """Each row's exposure, or its binomial trials, as a number or a formula."""
    features: Annotated[Distinct[Name], Field(min_length=1)] | None = None
    """The features that learners see in this scenario; by default all."""
    shape: Positive | None = None
    """The gamma shape: the variance is mean² / shape (gamma only)."""
    power: Power | None = None
    """The variance is dispersion × mean^power (tweedie only)."""
    phi: Positive | None = Field(default=None, alias="dispersion")
    """The factor of that variance; by default 1 (tweedie only)."""

    model_config = ConfigDict(serialize_by_alias=True)

    @model_validator(mode="after")
    def _own_parameters(self) -> Self:
        check_power(self.response_family, self.power)
        given = self.model_dump(exclude_none=True)
        if self.snr is not None:
            if self.sd is not None or self.response_family.dispersion_key != "sd":
                raise ValueError("snr stands in place of sd, in the normal family; remove it or sd")
            given["sd"] = None
        if self.response_family.is_probability and isinstance(self.exposure, float) and self.exposure % 1:
            raise ValueError("a binomial exposure is a number of trials, so it must be whole")
        for name, family in DISTRIBUTIONS.items():
            key = family.dispersion_key
            if self.family == name and key and key not in given and family.default_dispersion is None:
                raise ValueError(f"the {name} family needs {key}, such as {key}: 1")
            if self.family != name and key in given:
                raise ValueError(f"{key} belongs to the {name} family; remove it")
        return self

    @property
    def response_family(self) -> Distribution:
        return DISTRIBUTIONS[self.family].with_power(self.power)

    @property
    def formulas(self) -> dict[str, str]:
        """By their keys."""
        return {
            key: text for key in ("mean", "sd", "exposure") if isinstance(text := getattr(self, key), str)
        }

    @property
    def dispersion(self) -> float:
        """The value of the family's own key for its noise, where that is given as a number."""
        family = self.response_family
        given = self.model_dump(exclude_none=True, exclude={*self.formulas})
        return given.get(family.dispersion_key or "", family.default_dispersion or 1.0)
