"""Which figures belong to a study, and which to the whole run."""

from collections.abc import Iterator

from bagstudy import storage
from bagstudy.documents.figures import figure_list
from bagstudy.pipeline import layout
from bagstudy.pipeline.specs import DrawSpec
from bagstudy.report.charts import catalogue
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.overview import overview


def figures(spec: DrawSpec) -> Iterator[Figure]:
    studies = {name: storage.load(layout.summary(name)) for name in spec.parts}
    if cases := studies.get(spec.study):
        part = spec.parts[spec.study]
        yield from (figure_list.BY_PART[part] if part else catalogue.BY_CASE[type(cases[0])])(
            spec.study, cases
        )
        return
    parts = {part: (name, studies[name]) for name, part in spec.parts.items() if part}
    simulated = {name: cases for name, cases in studies.items() if cases[0].source.has_truth}
    if parts:
        yield from figure_list.of_run(parts, *storage.load(layout.THEORY))
    elif simulated and len(studies) > 1:
        yield overview(simulated)
