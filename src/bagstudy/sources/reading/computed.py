"""Columns that formulas compute from a file's own. They are learnt from one table, and replayed on others."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter

import polars as pl
import polars.selectors as cs

from bagstudy.errors import StudyError
from bagstudy.sources.dataset import Computed
from bagstudy.sources.reading import conditions, headers
from bagstudy.sources.reading.files import as_in_text, check_kind
from bagstudy.sources.reading.numerals import Values
from bagstudy.study import formulas


class Definitions:
    """The formulas of `data.columns`. As with a file's columns, a name matches whatever its case."""

    def __init__(self, columns: Mapping[str, str]) -> None:
        self.formulas, self.names = columns, {headers.fold(name): name for name in columns}
        for name in columns:
            if (other := self.own(name)) != name:
                raise StudyError(f"data.columns: {name!r} and {other!r} are the same name. Rename one.")
        self.uses = {name: formulas.columns(formula, _key(name)) for name, formula in columns.items()}
        try:
            TopologicalSorter({n: filter(None, map(self.own, u)) for n, u in self.uses.items()}).prepare()
        except CycleError as error:
            raise StudyError(
                f"data.columns: {' needs '.join(reversed(error.args[1]))}, so it cannot be computed. A "
                "formula cannot use its own result, and its column needs a name that the file does not have."
            ) from None

    def own(self, name: str) -> str | None:
        """The name under which this column is defined, or None if it is the file's."""
        return self.names.get(headers.fold(name))

    def behind(self, names: Iterable[str]) -> list[str]:
        """These columns and all that they are computed from, each after those that it uses."""
        found: dict[str, None] = {}
        for name in names:
            if name not in found:
                found |= dict.fromkeys([*self.behind(self.uses.get(self.own(name) or "", ())), name])
        return list(found)

    def sources(self, names: Iterable[str]) -> list[str]:
        """The file's own columns behind these."""
        return [name for name in self.behind(names) if not self.own(name)]

    def refuse_leaks(self, response: str, features: Iterable[str]) -> None:
        """No feature may be computed from the response, or from the only column behind a computed one."""
        sources = self.sources([response])
        telling = set(map(headers.fold, [response, *sources * (len(sources) == 1)]))
        for feature in features:
            for name in (name for name in self.behind([feature]) if headers.fold(name) in telling):
                raise StudyError(
                    f"data.features: {feature!r} gives away the response {response!r}, since both rest on "
                    f"the column {name!r}. The models would look good here and fail on new rows. Remove it."
                )

    def in_file(self, wanted: Mapping[str, str]) -> dict[str, str]:
        """The columns to read for the wanted ones and for all formulas, with the key that asks for each."""
        used = {name: _key(own) for own, names in self.uses.items() for name in names if name not in wanted}
        return {name: key for name, key in {**wanted, **used}.items() if not self.own(name)}

    def places(self, header: list[str], names: Iterable[str]) -> dict[str, int]:
        """Of those names that are computed, as if their columns stood after the file's."""
        for taken in sorted(headers.folded(header) & self.names.keys()):
            raise StudyError(
                f"{_key(self.names[taken])}: the table already has a column of this name. Choose another."
            )
        after = {name: at for at, name in enumerate(self.formulas, start=len(header))}
        return {name: after[own] for name in names if (own := self.own(name))}

    def learn(
        self, names: Iterable[str], values: Values, codes: Collection[str]
    ) -> tuple[Values, list[Computed]]:
        """Adds those of the columns that are still lacking. The values decide how each formula sees them."""
        learnt = []
        for name in self.behind(names):
            if (own := self.own(name)) and name not in values.table.columns:
                formula, inputs = conditions.typed(self.formulas[own], values, codes, _key(own))
                learnt.append(Computed(name, formula, {c.name: conditions.kind_of(c) for c in inputs}))
                values = _with_result(values, name, formula, inputs)
        return values, learnt


def replay(columns: Sequence[Computed], values: Values) -> Values:
    """Each formula sees its columns as it did in the study, whatever these rows hold."""
    for column in columns:
        inputs = [
            conditions.read_as(kind, column.formula, name, values, _key(column.name))
            for name, kind in column.inputs.items()
        ]
        values = _with_result(values, column.name, column.formula, inputs)
    return values


def _key(name: str) -> str:
    return f"data.columns.{name}"


@contextmanager
def naming_words(values: Values, inputs: list[pl.Series]) -> Iterator[None]:
    """If a formula fails, a word among the numbers of its columns is the likeliest cause, and has a line."""
    try:
        yield
    except StudyError:
        for column in inputs:
            values.or_category(column.name)
        raise


def _with_result(values: Values, name: str, formula: str, inputs: list[pl.Series]) -> Values:
    with naming_words(values, inputs):
        result = formulas.evaluate(formula, values.table.with_columns(inputs), _key(name))
    check_kind(name, result.dtype, _key(name))
    plain = as_in_text(result.alias(name).to_frame().cast({cs.decimal(): pl.Float64}))
    return values.with_computed(plain.with_columns(cs.float().fill_nan(None))[name])
