"""A data file as the coded rows that learners take."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from bagstudy.encoding import Encoding
from bagstudy.errors import StudyError
from bagstudy.families import Family
from bagstudy.sources.reading import rows, spelling
from bagstudy.sources.reading.files import ROW, read_columns
from bagstudy.sources.reading.numerals import Numbers, without_missing
from bagstudy.sources.samples import Dataset, RowCounts, Sample
from bagstudy.study import formulas, limits
from bagstudy.study.schema import Data

FEWEST_ROWS = 10


def read_dataset(data: Data, path: Path, group: Sequence[str] = (), holdout: str | None = None) -> Dataset:
    """`group` names the columns whose equal rows stay together, and `holdout` is a condition on the rows."""
    cells = read_columns(path, _wanted(data, group, holdout), data.encoding, data.sheet)
    if len(cells) > limits.ROWS or len(cells) * len(data.features) > limits.VALUES:
        raise StudyError(f"data.path: past the limit of {limits.ROWS:,} rows and {limits.VALUES:,} values.")
    if cells.is_empty():
        raise StudyError(f"data.path: {path.name} has no rows below its header.")
    cells = cells.with_columns(without_missing(column, data.missing) for column in cells.drop(ROW))
    chosen = cells.filter(_condition(cells, data, data.where, "data.where")) if data.where else cells
    table = rows.usable(_typed(chosen, data), data, list(group))
    if len(table) < FEWEST_ROWS:
        raise StudyError(
            f"data: {len(table)} of {len(cells):,} rows are left to use; at least {FEWEST_ROWS} are needed."
        )
    held_out = None
    if holdout:
        used = cells.filter(pl.col(ROW).is_in(table[ROW].implode()))
        held_out = _holdout(used, data, holdout)
    counts = RowCounts(
        in_file=len(cells),
        not_chosen=len(cells) - len(chosen),
        without_exposure=len(chosen) - len(table),
        repeated=len(table) - table.select(_modelled(data)).n_unique(),
    )
    return _coded(data, table, list(group), held_out, counts)


def _modelled(data: Data) -> list[str]:
    return list(dict.fromkeys(filter(None, [data.response, data.exposure, *data.features])))


def _wanted(data: Data, group: Sequence[str], holdout: str | None) -> dict[str, str]:
    named = {
        "data.response": [data.response],
        "data.exposure": [data.exposure],
        "data.features": data.features,
        "data.clip": list(data.clip),
        "validation.group": group,
    }
    for key, formula in (
        ("data.where", data.where),
        ("validation.holdout", holdout),
    ):
        named[key] = formulas.columns(formula, key) if formula else []
    return {name: key for key, names in reversed(named.items()) for name in names if name}


def _condition(cells: pl.DataFrame, data: Data, formula: str, key: str) -> pl.Series:
    numbers = Numbers(cells, data.decimal, data.missing)
    typed = cells.with_columns(numbers.or_text(name) for name in set(formulas.columns(formula, key)))
    for name in formulas.columns(formula, key):
        if typed[name].dtype == pl.String:
            spelling.check_condition(formula, typed[name], key)
    result = formulas.evaluate(formula, typed, key)
    if result.dtype != pl.Boolean:
        raise StudyError(f"{key}: should be a condition, such as Year = 2020, not {formula!r}.")
    return result


def _holdout(cells: pl.DataFrame, data: Data, formula: str) -> np.ndarray:
    held = _condition(cells, data, formula, "validation.holdout")
    undecided = cells.filter(held.is_null())[ROW]
    rows.refuse(undecided, "no value for validation.holdout", f"({formula}) IS NOT NULL", data.where)
    if not 2 <= held.sum() <= len(held) - FEWEST_ROWS // 2:
        raise StudyError(
            f"validation.holdout: {formula!r} holds for {held.sum():,} of {len(held):,} rows. "
            f"It must hold for at least 2 and leave {FEWEST_ROWS // 2} to train on."
        )
    return held.to_numpy()


def _typed(cells: pl.DataFrame, data: Data) -> pl.DataFrame:
    numbers = Numbers(cells.select(*{*_modelled(data), *data.clip}), data.decimal, data.missing)
    classes = [data.response] if data.response_family.has_classes else []
    columns = []
    for name in dict.fromkeys([*_modelled(data), *data.clip]):
        if name in data.clip:
            columns.append(numbers.only(name).clip(*data.clip[name]))
        elif name in (*data.categorical, *classes):
            columns.append(numbers.or_text(name))
        elif name in (data.response, data.exposure):
            columns.append(numbers.only(name))
        else:
            columns.append(numbers.or_category(name))
    return cells.with_columns(columns)


class _Coded(NamedTuple):
    codes: np.ndarray
    labels: list[str]  # empty for a number


def _coded(
    data: Data, table: pl.DataFrame, group: list[str], held_out: np.ndarray | None, counts: RowCounts
) -> Dataset:
    features = pl.DataFrame([_feature(table[name], name in data.categorical) for name in data.features])
    encoding = Encoding.learn(features, data.clip)
    exposure = table[data.exposure].to_numpy(writable=True) if data.exposure else None
    y, classes = _response(table[data.response], data.response_family)
    groups = None
    if group:  # numbered in order of appearance
        first = table.select(pl.col(ROW).min().over(group).rank("dense") - 1)
        groups = first.to_series().to_numpy().astype(np.int64)
    x = np.ascontiguousarray(encoding.encode(features))
    sample = Sample(x, y if exposure is None else y / exposure, exposure, groups=groups)
    levels = {column.name: column.levels or [] for column in encoding.columns}
    return Dataset(sample, table[ROW].to_numpy().astype(np.int64), levels, classes, held_out, counts)


def _feature(column: pl.Series, declared: bool) -> pl.Series:
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        raise StudyError(f"data.features: column {column.name!r} holds {column.dtype}, not numbers or text.")
    if not column.count():
        raise StudyError(
            f"column {column.name!r} has no values in the rows used. Remove it from data.features."
        )
    if not declared and column.dtype.is_numeric():
        return column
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
    text = column.cast(pl.String)
    return text.str.strip_suffix(".0") if column.dtype.is_float() else text


def _response(column: pl.Series, family: Family) -> _Coded:
    if not family.has_classes:
        if family.counts_events and not column.sum():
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
