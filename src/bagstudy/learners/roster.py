"""Which learners a study file stands for."""

from collections.abc import Iterator
from pathlib import Path

from bagstudy.bagging import NO_BAGS
from bagstudy.errors import StudyError, suggest
from bagstudy.families import Family
from bagstudy.learners.comparators import BUILT_IN, BuiltInRival, ColumnRival, EstimatorRival
from bagstudy.learners.learner import Job, Learner
from bagstudy.learners.named_estimator import NamedEstimator
from bagstudy.learners.search import default_search
from bagstudy.learners.trees import ClassificationTree, RegressionTree
from bagstudy.sources.source import Source
from bagstudy.study.schema import DataStudy, LearnerSpec, RivalSpec, Study


def jobs(study: Study, source: Source, folder: Path) -> dict[Job, int]:
    """The candidates and then any rivals, each with its number of replicates or folds.

    A user's own modules may stand in `folder`.
    """
    candidates = {
        Job(learner, study.bagging.bags if spec.bagged else NO_BAGS): spec.replicates or source.units
        for name, spec in (study.learners or {}).items()
        for learner in _candidates(name, spec, source, folder)
    }
    searched = [] if study.learners else default_search(source, study.bagging)
    rivals = _rivals(study, source.family, folder) if isinstance(study, DataStudy) else ()
    return candidates | dict.fromkeys([*searched, *(Job(rival, NO_BAGS) for rival in rivals)], source.units)


def _candidates(name: str, spec: LearnerSpec, source: Source, folder: Path) -> list[Learner]:
    if spec.estimator:
        return [*NamedEstimator(name, source.family, spec.estimator, spec.params, folder).swept()]
    return [
        (ClassificationTree if source.has_many_classes else RegressionTree)(name, source.family, spec.tree)
    ]


def _rivals(study: DataStudy, family: Family, folder: Path) -> Iterator[Learner]:
    for name, spec in (dict.fromkeys(BUILT_IN, True) | study.rivals).items():
        if not isinstance(spec, RivalSpec):
            if name not in BUILT_IN:
                raise StudyError(f"rivals.{name}: no such rival is built in. {suggest(name, BUILT_IN)}")
            yield from [BuiltInRival(name, family)] * spec
        elif spec.estimator:
            yield EstimatorRival(name, family, spec.estimator, spec.params, folder)
        elif family.has_classes:
            raise StudyError(
                f"rivals.{name}.column: a column holds rates, which the {family.name} family does not "
                "predict."
            )
        else:
            yield ColumnRival(
                name, family, str(spec.column), list(study.rate_columns).index(f"rivals.{name}.column")
            )
