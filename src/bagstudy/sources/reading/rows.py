"""Which rows a study can use."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from bagstudy.errors import StudyError
from bagstudy.sources.reading import conditions, headers
from bagstudy.sources.reading.computed import naming_words
from bagstudy.sources.reading.marks import GROUP, ROW
from bagstudy.sources.reading.numerals import Values
from bagstudy.sources.samples import FEWEST_ROWS, Sample
from bagstudy.study import formulas
from bagstudy.study.formulas import quoted
from bagstudy.study.schema import Data


def usable(table: pl.DataFrame, data: Data, group: list[str]) -> pl.DataFrame:
    """Leave out the rows without exposure and response, and stop at any that no model could fit."""
    y, family = pl.col(data.response), data.response_family
    response = quoted(data.response)
    faults = [(y.is_null(), "no response", f"{response} IS NOT NULL")]
    if data.exposure:
        w, exposure = pl.col(data.exposure), quoted(data.exposure)
        table = table.filter(~((w == 0) & (y == 0)).fill_null(False))
        what = "a claim but no exposure" if family.counts_events else "a response but no exposure"
        faults += [(w.is_null() | (w < 0), "a missing or negative exposure", f"{exposure} > 0")]
        faults += [(w == 0, what, f"{exposure} > 0")]
    if support := family.support:
        if data.exposure and family.is_probability:
            y, response = y / w, f"{response} / {exposure}"
        faults += [(support.excludes(y), support.fault, f"{response} {support.condition}")]
    if len(group) == 1:
        faults += [(pl.col(GROUP).struct[0].is_null(), "no group", f"{quoted(group[0])} IS NOT NULL")]
    for name in (name for name, kind in table.schema.items() if kind.is_float()):
        condition = f"({quoted(name)} IS NULL OR ABS({quoted(name)}) < 1e100)"
        faults += [(pl.col(name).abs() >= 1e100, f"an infinite {name!r}", condition)]
    for fault, what, condition in faults:
        refuse(table.filter(fault)[ROW], what, condition, data.where)
    return table


def rate(values: Values, name: str, key: str, data: Data) -> np.ndarray:
    """A rival's predictions, each of which must have a finite loss."""
    column, family = values.numbers(name), data.response_family
    low = "> 0" if family.has_positive_mean else "IS NOT NULL"
    low += f" AND {quoted(name)} < 1" * family.is_probability
    outside = ((column <= 0) & family.has_positive_mean) | ((column >= 1) & family.is_probability)
    unusable = (~column.is_finite() | outside).fill_null(True)
    refuse(
        values.table[ROW].filter(unusable),
        f"no usable rate in {name!r}, which {key} names",
        f"{quoted(name)} {low}",
        data.where,
    )
    return column.to_numpy()


def refuse_other_unit(sample: Sample, rates: Mapping[str, str], data: Data) -> None:
    """A rate that is ten times off on average is one of something else, such as a frequency beside costs."""
    if not (data.response_family.has_positive_mean and np.count_nonzero(sample.y) >= FEWEST_ROWS):
        return
    for (key, name), rate in zip(rates.items(), np.asarray(sample.rates).T, strict=True):
        if not 0.1 < (mean := np.average(rate, weights=sample.weight)) / sample.mean < 10:
            per = f" per unit of {data.exposure!r}" * bool(data.exposure)
            raise StudyError(
                f"{key}: {name!r} is {mean:.4g} on average, but {data.response!r}{per} is {sample.mean:.4g}. "
                "A rival's column must predict just that. Name another, or convert it under data.columns."
            )


def truth(values: Values, formula: str, key: str, codes: list[str], data: Data) -> np.ndarray:
    """A simulation's formula in each row. It sees the columns clipped, as learners do."""
    dated, inputs = conditions.typed(formula, values, codes, key)
    levels = {
        each.name: each.drop_nulls().unique().sort().to_list() for each in inputs if each.dtype == pl.String
    }
    formulas.check_levels(formula, levels, key)
    bounds = {headers.fold(name): ends for name, ends in data.clip.items()}
    inputs = [each.clip(*ends) if (ends := bounds.get(headers.fold(each.name))) else each for each in inputs]
    with naming_words(values, inputs):
        result = formulas.numbers(dated, values.table.with_columns(inputs), key)
    gaps = " AND ".join(f"{quoted(each.name)} IS NOT NULL" for each in inputs if each.has_nulls())
    if gaps:
        refuse(values.table[ROW].filter(np.isnan(result)), f"no value for {key}", gaps, data.where)
    return result


def refuse(rows: pl.Series, what: str, condition: str, where: str | None) -> None:
    if rows.is_empty():
        return
    condition = f"({where}) AND {condition}" if where else condition
    line = "'" + condition.replace("'", "''") + "'" if set(condition) & set("\"':#") else condition
    first = ", ".join(map(str, rows.head(5))) + (", …" if len(rows) > 5 else "")
    count = f"{len(rows):,} rows have" if len(rows) > 1 else "1 row has"
    raise StudyError(
        f"{count} {what} (row{'s' * (len(rows) > 1)} {first}, counted from below the header). "
        f"Correct the file, or leave them out with this line under data:\n  where: {line}"
    )
