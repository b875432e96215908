"""A scikit-learn estimator that a study file names, as a learner."""

import sys
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, Self

from bagstudy.bagging import Bagging
from bagstudy.errors import StudyError
from bagstudy.learners.learner import Fitter, Learner
from bagstudy.learners.user_modules import importing_from
from bagstudy.sources.samples import Split
from bagstudy.sources.source import Source
from bagstudy.study import sweeps
from bagstudy.study.schema import estimator_paths, nested_estimator
from bagstudy.study.values import none_as_null


@dataclass(frozen=True)
class NamedEstimator(Learner):
    path: str  # the class's import path
    params: dict[str, Any] = field(hash=False)
    folder: Path = field(repr=False)  # where its module may stand

    @property
    def modules(self) -> set[str]:
        return {path.rpartition(".")[0] for path in (self.path, *estimator_paths(self.params))}

    def swept(self) -> list[Self]:
        """One learner for each combination of the lists that stand where the estimator takes one number."""
        lists = {}
        for place, path, values in _lists_of_numbers(self.path, self.params):
            from bagstudy.learners.building import takes_one_number

            with importing_from(self.folder):
                if takes_one_number(path, place[-1], values, self.key):
                    lists[place] = values
        # A parameter goes by its own name, unless two of them share that.
        is_clear = len({place[-1] for place in lists}) == len(lists)
        places = {place[-1] if is_clear else ".".join(map(str, place)): place for place in lists}
        try:
            named = list(sweeps.combinations(self.name, {key: lists[place] for key, place in places.items()}))
        except ValueError as error:
            raise StudyError(f"learners: {error}.") from None
        learners = [replace(self, name=name, params=deepcopy(self.params)) for name, _ in named]
        for learner, (_, chosen) in zip(learners, named, strict=True):
            for key, (*outer, last) in places.items():
                reduce(getitem, outer, learner.params)[last] = none_as_null(chosen[key])
        return learners

    def fitter(self, split: Split, threads: int) -> Fitter:
        from bagstudy.learners.building import build
        from bagstudy.learners.estimator_fitter import EstimatorFitter

        if str(self.folder) not in sys.path:  # a job serves one study, whose estimator may import at any time
            sys.path.append(str(self.folder))
        sys.dont_write_bytecode = True
        return EstimatorFitter(self, build(self.path, self.params, self.key), split, threads)

    def check(self, source: Source, bagging: Bagging) -> None:
        from sklearn.base import is_classifier

        from bagstudy.learners.building import build
        from bagstudy.learners.estimator_traits import holds_out_rows, takes_weights

        with importing_from(self.folder):
            estimator, key = build(self.path, self.params, self.key, check=True), f"{self.key}.estimator"
        wanted = "classifier" if self.family.has_classes else "regressor"
        is_other = (
            hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator) != self.family.has_classes
        )
        if is_other or not hasattr(estimator, "predict"):
            hint = " It must predict the probability as a number." * self.family.is_probability
            hint += " Each step is written [name, {estimator: …}]." * ("steps" in self.params)
            raise StudyError(
                f"{key}: the {self.family.name} family needs a {wanted}; {self.path} is none.{hint}"
            )
        if takes_weights(estimator):
            return
        if source.has_exposure:
            raise StudyError(
                f"{key}: {self.path} cannot take the exposure as weights, since its fit has no "
                "sample_weight. Choose an estimator that has, or remove the exposure."
            )
        if holds_out_rows(estimator) and any(resample.replace for resample in bagging.resamples):
            raise StudyError(
                f"{key}: {self.path} tunes itself on rows that it sets aside, and takes no sample_weight. "
                "Copies of a row in a bootstrap sample would fall on both sides and make it overfit. Draw "
                "without replacement, as in resamples: [{replace: false, fraction: 0.5}], "
                "or turn that tuning off."
            )


Address = tuple[Any, ...]  # the keys and positions that lead to a value


def _lists_of_numbers(
    path: str, params: dict[str, Any], at: Address = ()
) -> Iterator[tuple[Address, str, list]]:
    """Each with the import path of the estimator, nested or not, whose parameter it is."""
    for name, value in params.items():
        if isinstance(value, list) and value and all(_is_number_or_null(item) for item in value):
            yield (*at, name), path, value
        else:
            yield from _inside(value, (*at, name))


def _inside(value: Any, at: Address) -> Iterator[tuple[Address, str, list]]:
    if named := nested_estimator(value):
        yield from _lists_of_numbers(*named, (*at, "params"))
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _inside(item, (*at, key))


def _is_number_or_null(value: Any) -> bool:
    return type(value) in (int, float) or none_as_null(value) is None
