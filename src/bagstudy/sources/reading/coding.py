"""A data file as the coded rows that learners take."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from bagstudy.encoding import Column, Encoding
from bagstudy.errors import StudyError
from bagstudy.sources.dataset import Computed, Dataset, Periods, Reading, RowCounts
from bagstudy.sources.reading import conditions, counting, rows, spelling, total_rows
from bagstudy.sources.reading.computed import Definitions
from bagstudy.sources.reading.files import open_cells
from bagstudy.sources.reading.marks import GROUP, ROW
from bagstudy.sources.reading.numerals import Notation, Values, spelt
from bagstudy.sources.reading.outcomes import outcomes
from bagstudy.sources.reading.periods import periods
from bagstudy.sources.samples import FEWEST_ROWS, Sample
from bagstudy.study import formulas, limits
from bagstudy.study.schema import Data


def read_dataset(
    data: Data,
    path: Path,
    group: Sequence[str] = (),
    holdout: str | None = None,
    time: str | None = None,
    rates: Mapping[str, str] | None = None,
    truths: Mapping[str, str] | None = None,
) -> Dataset:
    """`group` names the columns whose equal rows stay together, and `holdout` is a condition on the rows.

    `time` names the column of periods, and `rates` those of rivals' predictions, by their keys. `truths`
    are a simulation's formulas by their keys, whose values take the place of rates.
    """
    rates, truths = rates or {}, truths or {}
    inputs = {name: key for key, formula in truths.items() for name in formulas.columns(formula, key)}
    extra = {**rates, "validation.time": time}
    most_rows = min(limits.ROWS, limits.VALUES // len(data.features))
    wanted, defined = inputs | _wanted(data, group, holdout, extra), Definitions(data.columns)
    names = defined.behind([*wanted, *data.columns])
    with open_cells(path, defined.in_file(wanted), data.encoding, data.sheet, most_rows) as cells:
        places = cells.places | defined.places(cells.header, names)
        data = _resolved(data, places)
        defined.refuse_leaks(data.response, data.features)
        batches = list(cells.batches)
    if not batches or not len(whole := pl.concat(batches)):
        raise StudyError(f"data.path: {path.name} has no rows below its header.")
    categories = [*data.categorical, *[data.response] * data.response_family.has_classes]
    coded = {places[name] for name in (*categories, *group)}
    codes = [name for name, at in places.items() if at in coded]
    modelled = defined.sources([*_modelled(data), *data.clip, *rates.values(), *inputs])
    notation = Notation(data.decimal, data.missing, cells.separator)
    chosen = in_file = Values(whole, notation, [name for name in modelled if name not in categories])
    computed: list[Computed] = []
    if data.where:  # the rows that it leaves out reach only the formulas that it uses
        chosen, computed = defined.learn(formulas.columns(data.where, "data.where"), in_file, codes)
        chosen = chosen.filter(conditions.holds(data.where, chosen, codes, "data.where").fill_null(False))
    amounts = (
        []
        if data.response_family.has_classes or _has_outcomes(data)
        else filter(None, [data.response, data.exposure])
    )
    summed = [source for name in amounts for source in defined.sources([name])[:1]]
    total_rows.refuse(in_file, summed, defined.sources(data.features), data.response, chosen.table)
    chosen, later = defined.learn(names, chosen, codes)
    unclipped = _typed(chosen, data, categories, group)
    clipped = unclipped.with_columns(pl.col(name).clip(*bounds) for name, bounds in data.clip.items())
    event = ""
    if _has_outcomes(data):
        response, event = outcomes(clipped[data.response], data.event)
        clipped = clipped.with_columns(response)
    table = rows.usable(clipped, data, list(group))
    if len(table) < FEWEST_ROWS:
        raise StudyError(
            f"data: {len(table)} of {len(whole):,} rows are left to use; at least {FEWEST_ROWS} are needed."
        )
    used = chosen.filter(chosen.table[ROW].is_in(table[ROW].implode()))
    held_out = _holdout(used, holdout, codes, data.where) if holdout else np.zeros(len(table), bool)
    in_time = Periods(np.zeros(len(table), np.int8), [])
    if time:
        rows.refuse(
            used.table[ROW].filter(used.text(time).is_null()),
            "no period",
            f"{formulas.quoted(time)} IS NOT NULL",
            data.where,
        )
        in_time = periods(used.or_text(time))
    encoding = Encoding(
        [
            _feature(table[name], name in categories)._replace(clip=data.clip.get(name, (None, None)))
            for name in data.features
        ]
    )
    classes = _classes(table[data.response]) if data.response_family.has_classes else None
    sample = _sample(table, data, encoding, classes)
    if rates:
        sample = sample._replace(
            rates=np.column_stack([rows.rate(used, name, key, data) for key, name in rates.items()])
        )
        rows.refuse_other_unit(sample, rates, data)
    if truths:
        values = [rows.truth(used, formula, key, codes, data) for key, formula in truths.items()]
        sample = sample._replace(rates=np.column_stack(values))
    if data.response_family.has_positive_mean and not sample.y.any():
        raise StudyError(
            f"data.response: {data.response!r} is 0 in every row, so there are no claims to fit."
        )
    if data.response_family.counts_events:
        claims = unclipped.filter(pl.col(ROW).is_in(table[ROW].implode()))[data.response].to_numpy()
        counting.check_counts(data.response, claims, sample, ~held_out)
    counts = RowCounts(
        in_file=len(whole),
        not_chosen=len(whole) - len(chosen.table),
        without_exposure=len(chosen.table) - len(table),
        **{kind: cells.counts[kind] for kind in ("title_lines", "footer_lines", "empty_lines")},
    )
    needed = defined.behind(filter(None, [*data.features, data.exposure]))
    reading = Reading(
        categorical=data.categorical,
        missing=[str(marker) for marker in data.missing],
        decimal=data.decimal,
        separator=cells.separator,
        encoding=data.encoding,
        sheet=data.sheet,
        computed=[column for column in (*computed, *later) if column.name in needed],
        exposure=data.exposure,
        exposure_clip=data.clip.get(data.exposure or "", (None, None)),
    )
    numbers = table[ROW].to_numpy().astype(np.int64)
    return Dataset(sample, numbers, encoding, classes or [], held_out, in_time, counts, reading, event)


def _has_outcomes(data: Data) -> bool:
    """Whether the response has two values, and is no number of successes."""
    return data.response_family.is_probability and not data.exposure


def _modelled(data: Data) -> list[str]:
    return list(dict.fromkeys(filter(None, [data.response, data.exposure, *data.features])))


def _wanted(
    data: Data, group: Sequence[str], holdout: str | None, extra: Mapping[str, str | None]
) -> dict[str, str]:
    named: dict[str, Sequence[str | None]] = {
        "data.response": [data.response],
        "data.exposure": [data.exposure],
        "data.features": data.features,
        "data.categorical": data.categorical,
        "data.clip": list(data.clip),
        "validation.group": group,
        **{key: [name] for key, name in extra.items()},
    }
    for key, formula in (("data.where", data.where), ("validation.holdout", holdout)):
        named[key] = formulas.columns(formula, key) if formula else []
    wanted: dict[str, str] = {}
    for key, names in named.items():
        wanted |= {name: key for name in names if name and name not in wanted}
    return wanted


def _resolved(data: Data, places: dict[str, int]) -> Data:
    """The same keys, with one spelling for each column."""
    for key, names in (
        ("data.features", [data.response, *data.features]),
        ("data.exposure", [data.response, data.exposure]),
        ("data.clip", list(data.clip)),
    ):
        seen: dict[int, str] = {}
        for name in filter(None, names):
            if seen.setdefault(places[name], name) != name:
                raise StudyError(
                    f"{key}: {name!r} and {seen[places[name]]!r} are the same column. Name it once; the "
                    "response cannot be a feature or the exposure too."
                )
    spellings = {places[name]: name for name in (*places, data.response, *data.features)}
    one = {name: spellings[at] for name, at in places.items()}
    if stray := [name for name in data.categorical if one[name] not in data.features]:
        raise StudyError(f"data.categorical: names {stray[0]!r}; add it to features too.")
    return data.model_copy(
        update={
            "exposure": data.exposure and one[data.exposure],
            "categorical": [one[name] for name in data.categorical],
            "clip": {one[name]: bounds for name, bounds in data.clip.items()},
        }
    )


def _typed(values: Values, data: Data, categories: list[str], group: Sequence[str]) -> pl.DataFrame:
    columns = [values.table[ROW]]
    for name in dict.fromkeys([*_modelled(data), *data.clip]):
        if name == data.response and _has_outcomes(data) and name not in data.clip:
            columns.append(values.or_booleans(name))
        elif name in data.clip or name == data.exposure or (name == data.response and name not in categories):
            columns.append(values.numbers(name))
        elif name in categories:
            columns.append(values.text(name))
        else:
            columns.append(column := values.or_category(name))
            if column.dtype.is_numeric() and spelling.has_leading_zeros(cells := values.table[name]):
                spelling.refuse_merged(cells, column, "add the column to data.categorical")
    if group:
        columns.append(pl.DataFrame([values.text(name) for name in group]).to_struct(GROUP))
    return pl.DataFrame(columns)


def _holdout(values: Values, formula: str, codes: list[str], where: str | None) -> np.ndarray:
    held = conditions.holds(formula, values, codes, "validation.holdout")
    undecided = values.table.filter(held.is_null())[ROW]
    rows.refuse(undecided, "no value for validation.holdout", f"({formula}) IS NOT NULL", where)
    if not FEWEST_ROWS <= held.sum() <= len(held) - FEWEST_ROWS:
        raise StudyError(
            f"validation.holdout: {formula!r} holds for {held.sum():,} of {len(held):,} rows. "
            f"It must hold for at least {FEWEST_ROWS} and leave at least {FEWEST_ROWS} to train on."
        )
    return held.to_numpy()


def _levels(column: pl.Series) -> list[str]:
    """In the order of their names, or of their values if all are plain numbers."""
    levels = spelt(column.drop_nulls().unique()).sort()
    numbers = levels.str.replace(",", ".").cast(pl.Float64, strict=False).fill_nan(None)
    if numbers.has_nulls():
        return levels.to_list()
    return [level for _, level in sorted(zip(numbers, levels, strict=True))]


def _feature(column: pl.Series, declared: bool) -> Column:
    if not column.count():
        raise StudyError(
            f"column {column.name!r} has no values in the rows used. Remove it from data.features."
        )
    if not declared and column.dtype.is_numeric():
        return Column(column.name)
    levels = _levels(column)
    if len(levels) > limits.LEVELS or (not declared and len(levels) > max(20, column.count() / 2)):
        remedy = (
            "" if len(levels) > limits.LEVELS else ", or add it to data.categorical if they are categories"
        )
        raise StudyError(
            f"column {column.name!r} has {len(levels):,} different values in {len(column):,} rows, such as "
            f"{levels[0]!r}, like an identifier (a category has at most {limits.LEVELS:,} levels). "
            f"Remove it from data.features{remedy}."
        )
    if not declared:
        remedy = ", or add the column to data.categorical to keep them apart"
        spelling.refuse_twins(column.name, pl.Series(levels), remedy)
    return Column(column.name, levels)


def _classes(column: pl.Series) -> list[str]:
    classes = _levels(column)
    if not 2 <= len(classes) <= limits.CLASSES:
        raise StudyError(
            f"data.response: the categorical family takes 2 to {limits.CLASSES} classes, and "
            f"{column.name!r} has {len(classes):,}."
        )
    spelling.refuse_twins(column.name, pl.Series(classes))
    return classes


def _sample(table: pl.DataFrame, data: Data, encoding: Encoding, classes: list[str] | None) -> Sample:
    def coded(encoding: Encoding) -> np.ndarray:
        columns = [spelt(table[c.name]) if c.levels else table[c.name] for c in encoding.columns]
        return np.ascontiguousarray(encoding.encode(pl.DataFrame(columns)))

    y = coded(Encoding([Column(data.response, classes)]))[:, 0]
    exposure = table[data.exposure].to_numpy(writable=True) if data.exposure else None
    groups = None
    if GROUP in table.columns:  # numbered in order of appearance
        first = table.select(pl.col(ROW).min().over(GROUP).rank("dense") - 1)
        groups = first.to_series().to_numpy().astype(np.int64)
    return Sample(coded(encoding), y if exposure is None else y / exposure, exposure, groups=groups)
