"""From a path to a validated study, or to one message that names the file, the key and the fix."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bagstudy.errors import StudyError, suggest
from bagstudy.study import limits, syntax
from bagstudy.study.schema import DataStudy, SimulatedStudy, Study
from bagstudy.study.values import BRANCH


@contextmanager
def blaming(where: object) -> Iterator[None]:
    """Put the file's name, or a key, before any mistake found inside."""
    try:
        yield
    except StudyError as error:
        raise StudyError(f"{where}: {error}") from None


def load_study(path: Path) -> Study:
    with blaming(path):
        if not re.fullmatch(r"\w[\w .()+-]*(?<![ .])(?<!\.csv)", path.stem):
            raise StudyError(
                "the file's stem names its results folder, so rename it: use letters, digits, spaces and "
                ". ( ) + - _, and start with a letter or digit."
            )
        if not path.is_file():
            folder = path.absolute().parent
            raise StudyError(
                f"there is no such study file in {folder}. `bagstudy init` writes one to start from."
            )
        if path.suffix.lower() in (".csv", ".gz", ".parquet", ".xlsx"):
            raise StudyError(
                "this is a table, not a study file. `bagstudy init --data TABLE` writes one for it."
            )
        if path.stat().st_size > limits.STUDY_BYTES:
            raise StudyError(f"a study file has at most {limits.STUDY_BYTES:,} bytes. Is this a data file?")
        return validate(syntax.parse(path.read_bytes()))


def validate(content: Any) -> Study:
    if not isinstance(content, dict):
        raise StudyError("a study file is a list of keys with values. `bagstudy init` writes an example.")
    kinds: list[type[Study]] = [SimulatedStudy, DataStudy]
    model = min(kinds, key=lambda kind: len(content.keys() - kind.model_fields))
    try:
        return model.model_validate(content)
    except ValidationError as failure:
        # A misspelt key is both unknown and missing; its unknown spelling says more.
        first = min(
            failure.errors(), key=lambda e: (e["type"] != "extra_forbidden", e["loc"][-1:] == ("bool",))
        )
        raise StudyError(_explain(first, model)) from None


def _explain(error: ErrorDetails, model: type[BaseModel]) -> str:
    value = error["input"]
    location = tuple(
        part for part in error["loc"] if "RivalSpec" not in str(part) and str(part).strip(BRANCH)
    )
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
    match error["type"]:
        case "extra_forbidden" if len(location) > 1 and location[-1] in _keys(model):
            return f"{key}: unknown key here. It belongs at the top level, so remove the spaces before it."
        case "extra_forbidden" if value is None and not str(location[-1]).isidentifier():
            section = key.removesuffix(f".{location[-1]}")
            return (
                f'{section}: between braces, a formula with a comma must be in quotes, as in "LEAST(a, b)".'
            )
        case "string_type" if value is None and location[:2] == ("data", "columns"):
            return f"{key}: this has no formula. Between braces, a formula with a comma must be in quotes."
        case "extra_forbidden":
            return f"{key}: unknown key. {suggest(str(location[-1]), _keys(_section(model, location)))}"
        case "float_type" | "int_type" if isinstance(value, list):
            return f"{key}: should be one number. Only those of a scenario or a learner can be swept."
        case "missing":
            return f"{key}: this is missing; add it."
        case "value_error":
            return f"{key}: {error['ctx']['error']}.".removeprefix(": ").replace("?.", "?")
        case "less_than_equal":
            return f"{key}: {float(value):,.10g} is past the limit of {error['ctx']['le']:,}."
        case "greater_than_equal":
            return f"{key}: should be at least {error['ctx']['ge']:,}, not {value!r}."
        case "string_pattern_mismatch":
            return f"{key}: should be an import path such as sklearn.linear_model.Ridge, not {value!r}."
        case "model_type":
            keys = ", ".join(_keys(_section(model, (*location, ""))))
            return f"{key}: should hold keys with values, not {value!r:.60}. Its keys are {keys}."
        case _:
            return f"{key}: {error['msg'].replace('Input ', '', 1)}, not {value!r:.60}."


def _keys(section: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in section.model_fields.items()]


def _section(model: type[BaseModel], location: tuple[int | str, ...]) -> type[BaseModel]:
    """The section that holds the last key of `location`."""
    for part in location[:-1]:
        if part in model.model_fields:
            model = next(_sections_in(model.model_fields[str(part)].annotation), model)
    return model


def _sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)
