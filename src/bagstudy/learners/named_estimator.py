"""A scikit-learn estimator that a study file names, as a learner."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bagstudy.bagging import Bagging
from bagstudy.errors import StudyError
from bagstudy.learners.learner import Fitter, Learner
from bagstudy.learners.user_modules import importing_from
from bagstudy.sources.samples import Split
from bagstudy.study.schema import estimator_paths


@dataclass(frozen=True)
class NamedEstimator(Learner):
    path: str  # the class's import path
    params: dict[str, Any] = field(hash=False)
    folder: Path = field(repr=False)  # where its module may stand

    @property
    def modules(self) -> set[str]:
        return {path.rpartition(".")[0] for path in (self.path, *estimator_paths(self.params))}

    def fitter(self, split: Split, threads: int) -> Fitter:
        from bagstudy.learners.building import build
        from bagstudy.learners.estimator_fitter import EstimatorFitter

        if str(self.folder) not in sys.path:  # a job serves one study, whose estimator may import at any time
            sys.path.append(str(self.folder))
        sys.dont_write_bytecode = True
        return EstimatorFitter(self, build(self.path, self.params, self.key), split, threads)

    def check(self, has_exposure: bool, bagging: Bagging) -> None:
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
            raise StudyError(f"{key}: the {self.family.name} family needs a {wanted}; {self.path} is none.")
        if takes_weights(estimator):
            return
        if has_exposure:
            raise StudyError(
                f"{key}: {self.path} cannot take the exposure as weights, since its fit has no "
                "sample_weight. Choose an estimator that has, or remove data.exposure."
            )
        if holds_out_rows(estimator) and any(resample.replace for resample in bagging.resamples):
            raise StudyError(
                f"{key}: {self.path} tunes itself on rows that it sets aside, and takes no sample_weight. "
                "Copies of a row in a bootstrap sample would fall on both sides and make it overfit. Draw "
                "without replacement, as in resamples: [{replace: false, fraction: 0.5}], "
                "or turn that tuning off."
            )
