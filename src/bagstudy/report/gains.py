"""A table's gains and leads as text. The opening, its chart and its table all take them from here."""

import math
from typing import NamedTuple

from bagstudy.measures.answer import Answer, Standing
from bagstudy.measures.estimate import Estimate
from bagstudy.report import wording


class Gains(NamedTuple):
    places: int  # decimals of a percentage

    @classmethod
    def of(cls, found: Answer) -> "Gains":
        """As fine as the comparisons that the answer rests on."""
        return cls(
            max(
                wording.places(each.lead.se)
                for each in (found.of("single"), found.best)
                if each.name != "bag"
            )
        )

    def points(self, share: float) -> str:
        return wording.points(share, self.places)

    def percent(self, share: float) -> str:
        return f"{self.points(share)}%"

    def interval(self, each: Standing) -> list[str]:
        """The ends of the 95% interval of its gain, if it has one."""
        return [self.percent(end) for end in each.gain.interval()] if each.gain.se > 0 else []

    def lead(self, lead: Estimate, unit: str = "points") -> str:
        """The 95% interval of a difference of gains, as in "1.7 to 3.7 points ahead"."""
        low, high = lead.interval()
        if not math.isfinite(low):
            return "ahead or behind by an unknown amount"
        if low == high:
            return (
                f"{self.points(abs(low))} {unit} {'ahead' if low > 0 else 'behind'}"
                if low
                else "exactly level"
            )
        if low > 0:
            return f"{self.points(low)} to {self.points(high)} {unit} ahead"
        if high < 0:
            return f"{self.points(-high)} to {self.points(-low)} {unit} behind"
        return f"{self.points(-low)} {unit} behind to {self.points(high)} ahead"
