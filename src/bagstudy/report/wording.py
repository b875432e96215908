"""Numbers as words, the same in the ledger, the captions and the prose."""

import math
from collections.abc import Iterable

from bagstudy.measures.estimate import Change, Estimate

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def _signed(text: str) -> str:
    return text.replace("-", "−")


def _power(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value and math.isfinite(value) else 0


def _scaled(text: str, power: int) -> str:
    return f"{text}\u00a0×\u00a010{str(power).translate(_SUPERSCRIPT)}"


def number(value: float, digits: int = 3, smallest: int = -3) -> str:
    if not math.isfinite(value):
        return "unknown"
    power = _power(value)
    if smallest <= power < 9:
        return _signed(f"{value:,.{max(0, digits - 1 - power)}f}") if value else "0"
    return _scaled(_signed(f"{value / 10**power:.{digits - 1}f}"), power)


def amount(value: float, digits: int = 3) -> str:
    """A count in full, and any other number in plain decimals."""
    return _signed(f"{value:,.0f}") if float(value).is_integer() else number(value, digits, -6)


def with_error(estimate: Estimate, smallest: int = -3) -> str:
    """The value and its standard error, both to the error's second digit, in decimals down to 10^smallest."""
    value, se = estimate.value, estimate.se
    if not (math.isfinite(value) and se > 0):
        return number(value)
    power = _power(max(abs(value), se))
    power = 0 if smallest <= power < 9 else power
    places = min(10, max(0, power + 1 - _power(float(f"{se:.2g}"))))
    text = _signed(f"{value / 10**power:,.{places}f}\u00a0±\u00a0{se / 10**power:,.{places}f}")
    return _scaled(f"({text})", power) if power else text


def percent(share: float) -> str:
    if not math.isfinite(share):
        return "an unknown share"
    places = 1 if 0.99 < abs(share) < 1 else min(4, max(0, 1 - _power(100 * share)))
    return _signed(f"{100 * share:,.{places}f}%") if share else "0%"


def share(value: float) -> str:
    """As a percentage, finely enough to tell models apart."""
    return _signed(f"{100 * value + 0:,.{1 if abs(value) >= 0.1 else 2}f}%").replace("−0.00%", "0.00%")


def places(se: float) -> int:
    """The decimals of a percentage that give one or two digits of the width of its 95% interval."""
    return min(6, max(1, 1 - _power(800 * se))) if se > 0 else 1


def points(value: float, decimals: int) -> str:
    """A share, or a difference of shares, in percentage points."""
    while abs(value) > 1e-8 and not round(100 * value, decimals):  # its sign may decide a verdict
        decimals += 1
    return _signed(f"{round(100 * value, decimals) + 0:,.{decimals}f}")


def change(found: Change) -> str:
    """Words that hold whatever the result, such as "35% lower than"."""
    size = "" if found.share is None else f"{percent(abs(found.share))} "
    return {-1: f"{size}lower than", 0: "not clearly different from", 1: f"{size}higher than"}[found.sign]


def listed(words: Iterable[object]) -> str:
    *others, last = [str(word) for word in words] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
