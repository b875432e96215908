"""Single values as people type them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
)
from pydantic_core.core_schema import CoreSchema, simple_ser_schema, tagged_union_schema

T = TypeVar("T")
BRANCH = "|"  # names the branches of a union, which are no keys


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        defer_build=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )


def as_number(value: Any) -> Any:
    """Lets 7/3 and a quoted 1e5 through, and keeps `true` from counting as 1."""
    if isinstance(value, bool):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"0\d\d", value):
        raise ValueError(f"{value} looks like the end of a number with a comma; write 100_000 or 1e5")
    try:
        return float(Fraction(value)) if "/" in value else float(value)
    except (ValueError, ZeroDivisionError):
        raise ValueError(f"should be a number such as 0.5, 1/3, 100_000 or 1e5, not {value!r}") from None


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def distinct(values: list[T]) -> list[T]:
    seen = set()
    for value in values:
        if value in seen:
            raise ValueError(f"{value!r} stands twice; give each value once")
        seen.add(value)
    return values


def is_word(value: Any) -> bool:
    return isinstance(value, str) and value.isalpha()


def none_as_null(value: Any) -> Any:
    """People who know the estimators from Python write None where YAML has null."""
    return None if value == "None" else value


@dataclass(frozen=True)
class Either:
    """Marks a union of two types, and picks the one to check, so that a mistake gets one message."""

    is_second: Callable[[Any], bool]

    def __get_pydantic_core_schema__(self, union: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        first, second = map(handler.generate_schema, get_args(union))
        choices = {BRANCH: first, 2 * BRANCH: second}
        return tagged_union_schema(
            choices,
            lambda value: BRANCH * (1 + self.is_second(value)),
            serialization=simple_ser_schema("any"),
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"anyOf": [handler(choice) for choice in schema["choices"].values()]}


Number = Annotated[float, BeforeValidator(as_number)]
Whole = Annotated[int, BeforeValidator(as_number)]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Listed = Annotated[list[T], BeforeValidator(_listed)]  # one value stands for a list of one
Distinct = Annotated[Listed[T], AfterValidator(distinct)]
Positive = Annotated[Number, Field(gt=0)]
