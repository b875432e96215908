"""The families of response distributions. A family sets the loss, the valid responses and the link."""

from bagstudy.families.binomial import Binomial
from bagstudy.families.categorical import Categorical
from bagstudy.families.family import Distribution, Family
from bagstudy.families.gamma import Gamma
from bagstudy.families.normal import Normal
from bagstudy.families.poisson import Poisson
from bagstudy.families.tweedie import Tweedie

__all__ = ["DISTRIBUTIONS", "FAMILIES", "Distribution", "Family"]

FAMILIES: dict[str, Family] = {
    family.name: family for family in (Normal(), Poisson(), Gamma(), Tweedie(), Binomial(), Categorical())
}
# The families of a numeric response. Only these can be simulated.
DISTRIBUTIONS = {name: family for name, family in FAMILIES.items() if isinstance(family, Distribution)}
