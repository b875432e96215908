"""A list in place of a number is a sweep: one scenario or learner for each value, named `tree[cp=0.01]`."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Self

from bagstudy.study import limits
from bagstudy.study.values import as_number, distinct, none_as_null

FIXED = ("family", "estimator", "params", "features", "replicates", "bagged")  # the keys that cannot be swept


class Swept(NamedTuple):
    """The parts of a name. One that no sweep has made has no values."""

    base: str
    values: dict[str, str]

    @classmethod
    def of(cls, name: str) -> Self:
        if not (match := re.fullmatch(r"(.+)\[((?:[\w.]+=[^,=\[\]]+,)*[\w.]+=[^,=\[\]]+)\]", name)):
            return cls(name, {})
        return cls(match[1], dict(pair.split("=") for pair in match[2].split(",")))

    def without(self, key: str) -> "Swept":
        return Swept(self.base, {other: value for other, value in self.values.items() if other != key})

    def __str__(self) -> str:
        pairs = ",".join(f"{key}={value}" for key, value in self.values.items())
        return f"{self.base}[{pairs}]" if pairs else self.base


def combinations(name: str, lists: Mapping[str, list[Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each name with its values. The last key changes fastest."""
    if math.prod(map(len, lists.values())) > limits.COMBINATIONS:
        raise ValueError(f"{name} sweeps more than {limits.COMBINATIONS:,} combinations, which is the limit")
    for key, values in lists.items():
        try:
            if not distinct([_spelt(value) for value in values]):
                raise ValueError("the list is empty; give one value or more")
        except ValueError as error:
            raise ValueError(f"in {name}.{key}, {error}") from None
    for combination in itertools.product(*lists.values()):
        chosen = dict(zip(lists, combination, strict=True))
        yield str(Swept(name, {key: _spelt(value) for key, value in chosen.items()})), chosen


def _spelt(value: Any) -> str:
    if isinstance(value, bool) or none_as_null(value) is None:
        return str(value).lower().replace("none", "null")
    with suppress(ValueError, TypeError):
        return f"{as_number(value):g}"
    if isinstance(value, str) and value.isidentifier():  # such as cv, or the name of a column
        return value
    raise ValueError(f"a sweep lists numbers or single words, and {value!r:.60} is neither")


def expanded(sections: Any) -> Any:
    """Scenarios or learners by name, with each sweep written out."""
    if not isinstance(sections, dict):
        return sections
    named: list[tuple[Any, Any]] = []
    for name, keys in sections.items():
        items: Iterable[tuple[str, Any]] = keys.items() if isinstance(keys, dict) else ()
        lists = {key: value for key, value in items if isinstance(value, list) and key not in FIXED}
        swept = combinations(str(name), lists) if lists else ()
        named += [(each, keys | values) for each, values in swept] or [(name, keys)]
        if len(named) > limits.COMBINATIONS:
            raise ValueError(f"there are more than {limits.COMBINATIONS:,}, which is the limit")
    distinct([name for name, _ in named])
    return dict(named)
