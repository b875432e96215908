"""The keys of a study file. The docstrings under the fields reach editors through the JSON Schema."""

import codecs
import math
from collections.abc import Iterator
from dataclasses import fields
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    Tag,
    field_validator,
    model_validator,
)

from bagstudy.bagging import Bagging, Resample
from bagstudy.families import DISTRIBUTIONS, FAMILIES, Distribution, Family
from bagstudy.study import limits, sweeps
from bagstudy.study.values import Distinct, Listed, Name, Number, Section, Whole, distinct, none_as_null
from bagstudy.tree_settings import Settings

BRANCH = "|"  # names the branches of a union, which are no keys
Rows = Annotated[Whole, Field(ge=1, le=limits.ROWS)]
ImportPath = Annotated[str, Field(pattern=r"^[^\W\d]\w*(\.[^\W\d]\w*)+$")]
Params = dict[str, Annotated[Any, BeforeValidator(none_as_null)]]
Positive = Annotated[Number, Field(gt=0)]
Replicates = Annotated[Whole, Field(ge=2, le=limits.REPLICATES)]
Power = Annotated[Number, Field(gt=1, lt=2)]


def _check_power(family: Family, power: float | None) -> None:
    if family.has_power and power is None:
        raise ValueError(f"the {family.name} family needs power, between 1 and 2, such as power: 1.5")
    if not family.has_power and power is not None:
        raise ValueError(f"the {family.name} family takes no power; remove it")


class FeatureSpec(Section):
    """One independent feature. Give exactly one of levels, integers, uniform and normal."""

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
        if sum(kind is not None for kind in (self.levels, self.integers, self.uniform, self.normal)) != 1:
            raise ValueError("give exactly one of levels, integers, uniform and normal")
        if (ends := self.integers or self.uniform) and ends[0] > ends[1]:
            raise ValueError(f"write the lower end first: [{ends[1]}, {ends[0]}]")
        if self.probabilities is not None:
            if len(self.probabilities) != len(self.levels or []):
                raise ValueError("probabilities go with levels, one for each level")
            if not math.isclose(total := sum(self.probabilities), 1, abs_tol=1e-6):
                raise ValueError(f"probabilities sum to {total:.7g} and must sum to 1; thirds can be 1/3")
        return self

    @property
    def count(self) -> float:
        """How many values the feature takes."""
        return (
            self.integers[1] - self.integers[0] + 1 if self.integers else len(self.levels or ()) or math.inf
        )


class Scenario(Section):
    """How the response depends on the features."""

    family: Literal[*DISTRIBUTIONS]  # type: ignore[valid-type]
    """The response's distribution. It sets the split criterion and the loss."""
    mean: Annotated[str, Field(min_length=1, max_length=20_000)]
    """The true mean, as a SQL expression in the features."""
    sd: Annotated[Number, Field(ge=0, le=1e59)] | None = None
    """The noise's standard deviation (normal only)."""
    shape: Positive | None = None
    """The gamma shape: the variance is mean² / shape (gamma only)."""
    power: Power | None = None
    """The variance is dispersion × mean^power (tweedie only)."""
    phi: Positive | None = Field(default=None, alias="dispersion")
    """The factor of that variance; by default 1 (tweedie only)."""

    model_config = ConfigDict(serialize_by_alias=True)

    @model_validator(mode="after")
    def _own_parameters(self) -> Self:
        _check_power(self.response_family, self.power)
        given = self.model_dump(exclude_none=True)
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
    def dispersion(self) -> float:
        """The value of the family's own key for its noise."""
        family = self.response_family
        given = self.model_dump(exclude_none=True)
        return given.get(family.dispersion_key or "", family.default_dispersion or 1.0)


def nested_estimator(value: Any) -> tuple[str, dict[str, Any]] | None:
    """The import path and the parameters, if a parameter's value names an estimator."""
    if (
        isinstance(value, dict)
        and isinstance(value.get("estimator"), str)
        and value.keys() <= {"estimator", "params"}
    ):
        params = value.get("params") or {}
        if isinstance(params, dict):
            return value["estimator"], {name: none_as_null(item) for name, item in params.items()}
    return None


def estimator_paths(value: Any) -> Iterator[str]:
    """Of all the estimators that are named anywhere inside a value."""
    if named := nested_estimator(value):
        yield named[0]
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from estimator_paths(item)


TREE_KEYS = {field.name for field in fields(Settings)}


class LearnerSpec(Section):
    """A tree, or with `estimator` any scikit-learn estimator."""

    max_depth: Annotated[Annotated[Whole, Field(ge=1, le=10**6)] | None, BeforeValidator(none_as_null)] = None
    """The most splits between the root and a leaf."""
    max_leaf_nodes: Annotated[Annotated[Rows, Field(ge=2)] | None, BeforeValidator(none_as_null)] = None
    """The most leaves, grown best first."""
    min_samples_split: Annotated[Rows, Field(ge=2)] = Settings.min_samples_split
    """The fewest rows that a node needs to be split."""
    min_samples_leaf: Rows = Settings.min_samples_leaf
    """The fewest rows in a leaf."""
    cp: Annotated[Number, Field(ge=0)] = Settings.cp
    """Cost-complexity pruning, relative to the root's deviance."""
    shrink: Positive = Settings.shrink
    """Poisson, tweedie and binomial: smaller values pull leaves harder to the overall mean."""
    balance: bool = Settings.balance
    """Whether each tree is scaled to predict the total of its own resample. rpart's trees are not."""
    estimator: ImportPath | None = None
    """The import path of an estimator class, such as sklearn.neighbors.KNeighborsRegressor."""
    params: Params = Field(default_factory=dict)
    """The estimator's parameters. One that is an estimator itself has the keys estimator and params too."""
    bagged: bool = True
    """With false, it is fitted as a single model only."""
    replicates: Replicates | None = None
    """In a simulated study: the number of training sets for this learner, in place of the study's."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        tree_keys = sorted(self.model_fields_set & TREE_KEYS)
        if self.estimator and tree_keys:
            raise ValueError(f"an estimator's settings go under params, as in params: {{{tree_keys[0]}: …}}")
        if self.params and not self.estimator:
            raise ValueError("params needs an estimator; a tree's settings stand directly under its name")
        return self

    @property
    def tree(self) -> Settings:
        return Settings(**{key: value for key, value in self if key in TREE_KEYS})


class ResampleSpec(Section):
    """One resampling scheme."""

    replace: bool = True
    """Whether a row can be drawn more than once."""
    fraction: Annotated[Positive, Field(le=limits.FRACTION)] = 1
    """The resample's size over the training set's."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.fraction > 1 and not self.replace:
            raise ValueError(
                f"fraction {self.fraction:g} needs replace: true; without replacement it is at most 1"
            )
        return self


class BaggingSpec(Section):
    """The bags to build for each learner."""

    trees: Annotated[Whole, Field(ge=1, le=limits.TREES)] = 50
    """The number of members in the largest bag."""
    resamples: Annotated[Listed[ResampleSpec], Field(min_length=1, max_length=limits.RESAMPLES)] | None = None
    """The resampling schemes; by default the ordinary bootstrap."""
    matched_g: (
        Annotated[
            Listed[Annotated[Number, Field(ge=1 / limits.FRACTION)]],
            Field(min_length=1, max_length=limits.RESAMPLES // 2),
        ]
        | None
    ) = None
    """Short for fraction 1/g with replacement and 1/(g+1) without, for each g."""

    @property
    def bags(self) -> Bagging:
        listed = [Resample(each.replace, float(each.fraction)) for each in self.resamples or []]
        matched = [Resample.at_g(g, replace) for g in self.matched_g or [] for replace in (True, False)]
        return Bagging(self.trees, tuple(listed + matched) or (Resample(True, 1.0),))

    @model_validator(mode="after")
    def _each_once(self) -> Self:
        distinct(
            [
                f"fraction {each.fraction:.6g}, replace {str(each.replace).lower()}"
                for each in self.bags.resamples
            ]
        )
        return self


class Data(Section):
    """A table of real observations."""

    path: Annotated[str, Field(min_length=1)]
    """A CSV (also gzipped), Parquet or xlsx file, relative to the study file."""
    family: Literal[*FAMILIES]  # type: ignore[valid-type]
    """Sets the split criterion and the loss."""
    power: Power | None = None
    """The variance grows as mean^power (tweedie only)."""
    response: Name
    """The column to predict."""
    event: Annotated[Name, BeforeValidator(lambda v: str(v).lower() if isinstance(v, bool) else v)] | None = (
        None
    )
    """Of a binomial response of two values: the one whose probability is predicted."""
    exposure: Name | None = None
    """The column of exposures. Models fit response over exposure, with exposure as weight."""
    features: Annotated[Distinct[Name], Field(min_length=1, max_length=limits.FEATURES)]
    """The columns to predict from. Text columns are categories."""
    columns: Annotated[
        dict[Name, Annotated[str, Field(min_length=1, max_length=20_000)]], Field(max_length=limits.FEATURES)
    ] = Field(default_factory=dict)
    """Columns to compute, each by a SQL expression in the row's other columns, such as days / 365."""
    categorical: Distinct[Name] = Field(default_factory=list)
    """Features that are categories whatever they look like."""
    clip: dict[Name, tuple[Number | None, Number | None]] = Field(default_factory=dict)
    """Per column, the lowest and highest value; null for no bound."""
    where: str | None = None
    """A SQL condition for the rows to use."""
    missing: Listed[StrictInt | StrictFloat | StrictBool | str] = Field(default_factory=list)
    """Values that mean missing, beside empty cells and NA."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Once it is given, the other mark, spaces and apostrophes separate thousands."""
    encoding: str = "utf-8"
    """The text encoding of a CSV file, such as cp1252 or utf-16."""
    sheet: Name | None = None
    """The sheet of an xlsx file; by default the first with the most of the columns."""

    @property
    def response_family(self) -> Family:
        return FAMILIES[self.family].with_power(self.power)

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is no text encoding; usual ones are cp1252 and utf-16") from None
        return codecs.lookup(encoding).name

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _check_power(self.response_family, self.power)
        if self.response in (*self.features, self.exposure):
            raise ValueError(f"the response {self.response!r} cannot be a feature or the exposure too")
        features = {name.casefold() for name in self.features}
        if stray := [name for name in self.categorical if name.casefold() not in features]:
            raise ValueError(f"categorical names {stray[0]!r}; add it to features too")
        if self.response_family.has_classes and self.exposure:
            raise ValueError(f"the {self.family} family takes no exposure; remove it")
        if self.event and (self.exposure or not self.response_family.is_probability):
            raise ValueError(
                "event names one of the two values of a binomial response without exposure; remove it"
            )
        for name, (low, high) in self.clip.items():
            if low is not None and high is not None and low > high:
                raise ValueError(f"clip of {name!r}: write the lower end first: [{high:g}, {low:g}]")
        return self


class Validation(Section):
    """How rows are held out."""

    folds: Annotated[Whole, Field(ge=2, le=limits.FOLDS)] = 5
    """The number of folds, stratified by the response."""
    group: Distinct[Name] = Field(default_factory=list)
    """One or more columns. Rows that agree in them stay together, in folds and in resamples."""
    holdout: str | None = None
    """A SQL condition for the validation rows. Folds then serve to choose models inside the other rows."""
    time: Name | None = None
    """A column of years or dates. Each period of the later half is predicted from the periods before it."""
    repeats: Annotated[Whole, Field(ge=1, le=limits.REPEATS)] = 3
    """How often the rows are dealt into folds afresh."""
    copies: Literal["auto", "together", "apart"] = "auto"
    """Whether rows with equal features stay together. With auto they do if they look like copies."""

    @model_validator(mode="after")
    def _one_scheme(self) -> Self:
        if self.holdout and self.time:
            raise ValueError("give either holdout or time")
        return self


class RivalSpec(Section):
    """A model that is only compared with the bag. Give either column or estimator."""

    column: Name | None = None
    """A column that holds a prediction per unit of exposure, such as the current tariff."""
    estimator: ImportPath | None = None
    """The import path of an estimator class."""
    params: Params = Field(default_factory=dict)
    """The estimator's parameters."""

    @model_validator(mode="before")
    @classmethod
    def _keys(cls, value: Any) -> Any:
        if not isinstance(value, dict | RivalSpec):
            raise ValueError("write false to leave out glm, gam or boosting, or give column or estimator")
        return value

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.column) == bool(self.estimator) or (self.column and self.params):
            raise ValueError("give either column, or estimator with its params")
        return self


def _first_is_bagged(learners: dict[str, LearnerSpec]) -> dict[str, LearnerSpec]:
    if not next(iter(learners.values())).bagged:
        raise ValueError("the first learner is the one that figures show, so it cannot have bagged: false")
    return learners


Learners = Annotated[
    dict[Name, Annotated[LearnerSpec, BeforeValidator(lambda v: v or {})]],
    Field(min_length=1),
    BeforeValidator(sweeps.expanded),
    AfterValidator(_first_is_bagged),
]


class _Study(Section):
    title: Annotated[str, Field(max_length=500)] | None = None
    """The chapter's heading; by default the file's name."""
    seed: Annotated[int, Field(ge=0)] | None = None
    """Overrides the seed in the workflow's configuration."""
    reproduces: Name | None = None
    """The part of the two documents that a shipped study stands for. It brings its chapter and claims."""
    bagging: BaggingSpec = Field(default_factory=BaggingSpec)


class SimulatedStudy(_Study):
    """A study of scenarios whose truth is known."""

    features: Annotated[dict[Name, FeatureSpec], Field(min_length=1, max_length=limits.FEATURES)]
    scenarios: Annotated[dict[Name, Scenario], Field(min_length=1), BeforeValidator(sweeps.expanded)]
    train_sizes: Annotated[Distinct[Annotated[Rows, Field(ge=2)]], Field(min_length=1)]
    """The numbers of training rows."""
    validation_size: Rows | None = None
    """The rows in each validation set; by default as many as in the training set."""
    infinite_size: Annotated[Rows, Field(ge=2)] | None = None
    """The rows behind estimation bias: by default 500,000, and for an estimator 20,000."""
    replicates: Annotated[
        Annotated[Replicates, Tag(BRANCH)] | Annotated[dict[Rows, Replicates], Tag(2 * BRANCH)],
        Discriminator(lambda value: BRANCH * (1 + isinstance(value, dict))),
    ]
    """The number of independent training sets: one for all sizes, or one for each, as in {500: 1000}."""
    learners: Learners

    def replicates_at(self, size: int) -> int:
        return self.replicates[size] if isinstance(self.replicates, dict) else self.replicates

    @model_validator(mode="after")
    def _every_size_has_replicates(self) -> Self:
        if isinstance(self.replicates, dict) and self.replicates.keys() != set(self.train_sizes):
            sizes = ", ".join(f"{size}: {self.replicates.get(size, 100)}" for size in self.train_sizes)
            raise ValueError(f"replicates: give one number, or one for each of train_sizes: {{{sizes}}}")
        return self

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        for size in self.train_sizes:
            for each in self.bagging.bags.resamples:
                if not 1 <= each.size(size) <= limits.VALUES:
                    raise ValueError(
                        f"bagging: fraction {each.fraction:g} of {size:,} training rows is a resample of "
                        f"{each.size(size):,} rows; choose a fraction that gives 1 to {limits.VALUES:,} rows"
                    )
        rows = max(*self.train_sizes, self.validation_size or 0, self.infinite_size or 0)
        if rows * len(self.features) > limits.VALUES:
            raise ValueError(f"train_sizes: rows × features is past the limit of {limits.VALUES:,}")
        if len(self.scenarios) * len(self.train_sizes) * len(self.learners) > limits.COMBINATIONS:
            raise ValueError(
                f"scenarios × train_sizes × learners is past the limit of {limits.COMBINATIONS:,}"
            )
        return self


class DataStudy(_Study):
    """A study of a table, with folds in place of replicates."""

    data: Data
    validation: Validation = Field(default_factory=Validation)
    learners: Learners | None = None
    """By default, a search over the size of the trees and of their resamples."""
    rivals: Annotated[dict[Name, StrictBool | RivalSpec], Field(max_length=limits.RIVALS)] = Field(
        default_factory=dict
    )
    """Models to compare with the bag. glm, gam and boosting are there unless they are set to false."""

    @field_validator("rivals", mode="before")
    @classmethod
    def _switches(cls, rivals: Any) -> Any:
        if not isinstance(rivals, dict):
            return rivals
        words = {"yes": True, "on": True, "no": False, "off": False}
        for name in {"bag", "single", "constant"} & rivals.keys():
            raise ValueError(f"the answer uses the name {name!r} itself; choose another")
        return {
            name: words.get(value, value) if isinstance(value, str) else value
            for name, value in rivals.items()
        }

    @model_validator(mode="after")
    def _has_folds(self) -> Self:
        for name in (name for name, spec in (self.learners or {}).items() if spec.replicates):
            raise ValueError(f"learners.{name}.replicates: a table has validation.folds instead; remove it")
        return self

    @property
    def rate_columns(self) -> dict[str, str]:
        """The columns that hold rivals' predictions, by the key that names each."""
        specs = {name: spec for name, spec in self.rivals.items() if isinstance(spec, RivalSpec)}
        return {f"rivals.{name}.column": spec.column for name, spec in specs.items() if spec.column}


Study = SimulatedStudy | DataStudy
