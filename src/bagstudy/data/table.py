"""A data file as the coded rows that learners take."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bagstudy import formulas
from bagstudy.data import folds, rows, spelling
from bagstudy.data.numbers import Numbers, without_missing
from bagstudy.data.reading import ROW, read_columns
from bagstudy.data.splits import Table
from bagstudy.errors import StudyError
from bagstudy.job import Problem
from bagstudy.sample import Sample
from bagstudy.study import limits

FEWEST_ROWS = 10


def read_table(problem: Problem, path: Path) -> Table:
    data, validation = problem.settings["data"], problem.settings["validation"]
    cells = read_columns(path, _wanted(data, validation), data["encoding"], data.get("sheet"))
    if len(cells) > limits.ROWS or len(cells) * len(data["features"]) > limits.VALUES:
        raise StudyError(f"data.path: past the limit of {limits.ROWS:,} rows and {limits.VALUES:,} values.")
    if cells.is_empty():
        raise StudyError(f"data.path: {path.name} has no rows below its header.")
    cells = cells.with_columns(without_missing(column, data["missing"]) for column in cells.drop(ROW))
    chosen = (
        cells.filter(_condition(cells, data, data["where"], "data.where")) if data.get("where") else cells
    )
    table = rows.usable(_typed(chosen, data), data, validation["group"])
    if len(table) < FEWEST_ROWS:
        raise StudyError(
            f"data: {len(table)} of {len(cells):,} rows are left to use; at least {FEWEST_ROWS} are needed."
        )
    holdout = None
    if validation.get("holdout"):
        used = cells.filter(pl.col(ROW).is_in(table[ROW].implode()))
        holdout = _holdout(used, data, validation["holdout"])
    counts = {
        "in_file": len(cells),
        "not_chosen": len(cells) - len(chosen),
        "without_exposure": len(chosen) - len(table),
        "repeated": len(table) - table.select(_modelled(data)).n_unique(),
    }
    return _coded(problem, table, holdout, counts)


def _modelled(data: dict[str, Any]) -> list[str]:
    return list(dict.fromkeys(filter(None, [data["response"], data.get("exposure"), *data["features"]])))


def _wanted(data: dict[str, Any], validation: dict[str, Any]) -> dict[str, str]:
    named = {
        "data.response": [data["response"]],
        "data.exposure": [data.get("exposure")],
        "data.features": data["features"],
        "data.clip": list(data["clip"]),
        "validation.group": validation["group"],
    }
    for key, formula in (
        ("data.where", data.get("where")),
        ("validation.holdout", validation.get("holdout")),
    ):
        named[key] = formulas.columns(formula, key) if formula else []
    return {name: key for key, names in reversed(named.items()) for name in names if name}


def _condition(cells: pl.DataFrame, data: dict[str, Any], formula: str, key: str) -> pl.Series:
    numbers = Numbers(cells, data.get("decimal"), data["missing"])
    typed = cells.with_columns(numbers.or_text(name) for name in set(formulas.columns(formula, key)))
    for name in formulas.columns(formula, key):
        if typed[name].dtype == pl.String:
            spelling.check_condition(formula, typed[name], key)
    result = formulas.evaluate(formula, typed, key)
    if result.dtype != pl.Boolean:
        raise StudyError(f"{key}: should be a condition, such as Year = 2020, not {formula!r}.")
    return result


def _holdout(cells: pl.DataFrame, data: dict[str, Any], formula: str) -> np.ndarray:
    held = _condition(cells, data, formula, "validation.holdout")
    undecided = cells.filter(held.is_null())[ROW]
    rows.refuse(undecided, "no value for validation.holdout", f"({formula}) IS NOT NULL", data.get("where"))
    if not 2 <= held.sum() <= len(held) - FEWEST_ROWS // 2:
        raise StudyError(
            f"validation.holdout: {formula!r} holds for {held.sum():,} of {len(held):,} rows. "
            f"It must hold for at least 2 and leave {FEWEST_ROWS // 2} to train on."
        )
    return held.to_numpy()


def _typed(cells: pl.DataFrame, data: dict[str, Any]) -> pl.DataFrame:
    numbers = Numbers(cells.select(*{*_modelled(data), *data["clip"]}), data.get("decimal"), data["missing"])
    classes = [data["response"]] if data["family"] == "categorical" else []
    columns = []
    for name in dict.fromkeys([*_modelled(data), *data["clip"]]):
        if name in data["clip"]:
            columns.append(numbers.only(name).clip(*data["clip"][name]))
        elif name in (*data["categorical"], *classes):
            columns.append(numbers.or_text(name))
        elif name in (data["response"], data.get("exposure")):
            columns.append(numbers.only(name))
        else:
            columns.append(numbers.or_category(name))
    return cells.with_columns(columns)


class _Coded(NamedTuple):
    codes: np.ndarray
    labels: list[str]  # empty for a number


def _coded(
    problem: Problem, table: pl.DataFrame, holdout: np.ndarray | None, counts: dict[str, int]
) -> Table:
    data, validation = problem.settings["data"], problem.settings["validation"]
    features = {name: _feature(table[name], name in data["categorical"]) for name in data["features"]}
    exposure = table[data["exposure"]].to_numpy(writable=True) if data.get("exposure") else None
    y, classes = _response(table[data["response"]], data["family"])
    groups = None
    if group := validation["group"]:  # numbered in order of appearance
        groups = (
            table.select(pl.col(ROW).min().over(group).rank("dense") - 1)
            .to_series()
            .to_numpy()
            .astype(np.int64)
        )
    x = np.column_stack([feature.codes for feature in features.values()])
    sample = Sample(x, y if exposure is None else y / exposure, exposure, groups=groups)
    fold, blocks = folds.assign(sample, validation["folds"], holdout, problem.seed)
    order = np.argsort(blocks, kind="stable")
    labels = {name: feature.labels for name, feature in features.items()}
    numbers = table[ROW].to_numpy().astype(np.int64)
    return Table(
        sample._replace(blocks=blocks).take(order), numbers[order], fold[order], labels, classes, counts
    )


def _feature(column: pl.Series, declared: bool) -> _Coded:
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        raise StudyError(f"data.features: column {column.name!r} holds {column.dtype}, not numbers or text.")
    if not column.count():
        raise StudyError(
            f"column {column.name!r} has no values in the rows used. Remove it from data.features."
        )
    if not declared and column.dtype.is_numeric():
        return _Coded(column.cast(pl.Float64).to_numpy(), [])
    levels = column.drop_nulls().unique().sort()
    if len(levels) > limits.LEVELS or (not declared and len(levels) > max(20, column.count() / 2)):
        remedy = (
            "" if len(levels) > limits.LEVELS else ", or add it to data.categorical if they are categories"
        )
        raise StudyError(
            f"column {column.name!r} has {len(levels):,} different values in {len(column):,} rows, such as "
            f"{levels[0]!r}, like an identifier (a category has at most {limits.LEVELS:,} levels). "
            f"Remove it from data.features{remedy}."
        )
    if not declared and column.dtype == pl.String:
        spelling.refuse_twins(
            column.name, levels, ", or add the column to data.categorical to keep them apart"
        )
    return _categories(column, levels)


def _response(column: pl.Series, family: str) -> _Coded:
    if family != "categorical":
        if family == "poisson" and not column.sum():
            raise StudyError(
                f"data.response: {column.name!r} is 0 in every row, so there are no claims to fit."
            )
        return _Coded(column.to_numpy(writable=True), [])
    counted = column.rename("class").value_counts().sort("count", "class", descending=[True, False])
    if not 2 <= len(counted) <= limits.CLASSES:
        raise StudyError(
            f"data.response: the categorical family takes 2 to {limits.CLASSES} classes, and "
            f"{column.name!r} has {len(counted):,}."
        )
    spelling.refuse_twins(column.name, counted["class"].cast(pl.String))
    return _categories(column, counted["class"])


def _categories(column: pl.Series, levels: pl.Series) -> _Coded:
    codes = column.replace_strict(levels, np.arange(len(levels)), default=None, return_dtype=pl.Float64)
    text = levels.cast(pl.String)
    return _Coded(
        codes.to_numpy(writable=True),
        (text.str.strip_suffix(".0") if levels.dtype.is_float() else text).to_list(),
    )
