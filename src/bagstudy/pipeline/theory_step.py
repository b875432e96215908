"""The step that measures what the documents claim without any learner."""

from bagstudy import result_tables, storage
from bagstudy.documents import bootstrap
from bagstudy.documents import theory as functionals
from bagstudy.pipeline import layout, ownership, specs


def theory(key: str) -> None:
    seed = specs.read(key)
    effects, resampled = functionals.measure(seed), bootstrap.measure(seed)
    storage.save(layout.THEORY, (effects, resampled))
    ownership.publish(layout.FUNCTIONALS, result_tables.csv(effects.table()))
    ownership.publish(layout.BOOTSTRAP, result_tables.csv(resampled.table()))
