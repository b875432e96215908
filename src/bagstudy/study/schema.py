"""The keys of a study file. The docstrings under the fields reach editors through the JSON Schema."""

import codecs
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    field_validator,
    model_validator,
)

from bagstudy.bagging import Bagging, Resample
from bagstudy.errors import suggest
from bagstudy.families import FAMILIES, Family
from bagstudy.study import limits, sweeps
from bagstudy.study.scenarios import FeatureSpec, Power, Scenario, check_power
from bagstudy.study.values import (
    Distinct,
    Either,
    Listed,
    Name,
    Number,
    Positive,
    Section,
    Whole,
    as_number,
    distinct,
    is_word,
    none_as_null,
)
from bagstudy.tree_settings import Settings

Rows = Annotated[Whole, Field(ge=1, le=limits.ROWS)]
ImportPath = Annotated[str, Field(pattern=r"^[^\W\d]\w*(\.[^\W\d]\w*)+$")]
Params = dict[str, Annotated[Any, BeforeValidator(none_as_null)]]
Replicates = Annotated[Whole, Field(ge=2, le=limits.REPLICATES)]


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


def _count_or_share(value: Any) -> int | float | None:
    if none_as_null(value) in (None, "all"):
        return None
    if is_word(value):
        raise ValueError(f"should be a count such as 3, or a share such as 1/3, not {value!r}")
    number = int(value) if isinstance(value, str) and value.isdecimal() else as_number(value)
    if not (isinstance(number, int | float) and number > 0 and (isinstance(number, int) or number <= 1)):
        raise ValueError(
            f"should be a count of at least 1, or a share above 0 and up to 1.0, not {value!r:.60}"
        )
    return number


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
    cp: Annotated[Annotated[Number, Field(ge=0)] | Literal["cv"], Either(is_word)] = Settings.cp
    """Cost-complexity pruning, relative to the root's deviance. With cv, cross-validation chooses it."""
    max_features: Annotated[int | float | None, BeforeValidator(_count_or_share)] = None
    """The features that each split may choose from: a whole number counts them, and 0.5 or 1.0 is a share."""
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


class TableSpec(Section):
    """A table, and how to read it."""

    path: Annotated[str, Field(min_length=1)]
    """A CSV (also gzipped), Parquet or xlsx file, relative to the study file."""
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

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is no text encoding; usual ones are cp1252 and utf-16") from None
        return codecs.lookup(encoding).name

    @model_validator(mode="after")
    def _possible_columns(self) -> Self:
        features = {name.casefold() for name in self.features}
        if stray := [name for name in self.categorical if name.casefold() not in features]:
            raise ValueError(f"categorical names {stray[0]!r}; add it to features too")
        for name, (low, high) in self.clip.items():
            if low is not None and high is not None and low > high:
                raise ValueError(f"clip of {name!r}: write the lower end first: [{high:g}, {low:g}]")
        return self


class Data(TableSpec):
    """A table of real observations."""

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

    @property
    def response_family(self) -> Family:
        return FAMILIES[self.family].with_power(self.power)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_power(self.response_family, self.power)
        if self.response in (*self.features, self.exposure):
            raise ValueError(f"the response {self.response!r} cannot be a feature or the exposure too")
        if self.response_family.has_classes and self.exposure:
            raise ValueError(f"the {self.family} family takes no exposure; remove it")
        if self.event and (self.exposure or not self.response_family.is_probability):
            raise ValueError(
                "event names one of the two values of a binomial response without exposure; remove it"
            )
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

    features: Annotated[dict[Name, FeatureSpec], Field(min_length=1, max_length=limits.FEATURES)] | None = (
        None
    )
    population: TableSpec | None = None
    """In place of features: a table to draw rows from. Formulas may use all its columns."""
    scenarios: Annotated[dict[Name, Scenario], Field(min_length=1), BeforeValidator(sweeps.expanded)]
    train_sizes: Annotated[Distinct[Annotated[Rows, Field(ge=2)]], Field(min_length=1)]
    """The numbers of training rows."""
    validation_size: Rows | None = None
    """The rows in each validation set; by default as many as in the training set."""
    infinite_size: Annotated[Rows, Field(ge=2)] | None = None
    """The rows behind estimation bias: by default 500,000, and for an estimator 20,000."""
    replicates: Annotated[Replicates | dict[Rows, Replicates], Either(lambda value: isinstance(value, dict))]
    """The number of independent training sets: one for all sizes, or one for each, as in {500: 1000}."""
    learners: Learners

    @property
    def feature_names(self) -> list[str]:
        own = [each for name, spec in (self.features or {}).items() for each in spec.names(name)]
        return self.population.features if self.population else own

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.features) == bool(self.population):
            raise ValueError("give either features, or population with the path of a table")
        specs = (self.features or {}).values()
        if sum(spec.count or 1 for spec in specs) > limits.FEATURES:
            raise ValueError(f"features: there are more than {limits.FEATURES:,}, which is the limit")
        if specs and all(spec.formula for spec in specs):
            raise ValueError("features: at least one must be drawn, and not given by a formula")
        for name in (name for name, times in Counter(self.feature_names).items() if times > 1):
            raise ValueError(f"features: two are named {name}, since a group numbers its own; rename one")
        for name, scenario in self.scenarios.items():
            for unknown in sorted({*(scenario.features or ())} - {*self.feature_names}):
                hint = suggest(unknown, self.feature_names).rstrip(".")
                raise ValueError(f"scenarios.{name}.features: there is no feature {unknown!r}. {hint}")
        return self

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
        if rows * len(self.feature_names) > limits.VALUES:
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
