"""What each fold's inner split picks, without a look at the rows that the fold is judged on."""

from typing import NamedTuple

from bagstudy.bagging import bag_sizes
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, Model

ENOUGH = 0.9  # of the whole bag's gain over the best single model


class Choice(NamedTuple):
    single: Model
    bag: Model
    enough: int | None  # the trees from which the bag keeps most of its gain; None if it has none

    @property
    def picks(self) -> list[tuple[Model, Model]]:
        """Each name in the result tables, with the model that it stands for in this fold."""
        return [(CHOSEN_SINGLE, self.single), (CHOSEN_BAG, self.bag)]


def choose(errors: dict[Model, float], trees: int) -> Choice:
    single = min((model for model in errors if model.kind == "single"), key=errors.__getitem__)
    bag = min((model for model in errors if model.trees == trees), key=errors.__getitem__)
    gain = errors[single] - errors[bag]
    enough = None
    for count in reversed(bag_sizes(trees)):
        if gain <= 0 or errors[single] - errors[bag._replace(trees=count)] < ENOUGH * gain:
            break
        enough = count
    return Choice(single, bag, enough)
