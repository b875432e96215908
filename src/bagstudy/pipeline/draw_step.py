"""The step that draws the figures of a study, or those of the whole run."""

from bagstudy import storage
from bagstudy.pipeline import layout, specs
from bagstudy.pipeline.specs import DrawSpec
from bagstudy.report.charts.drawn import INDEX


def draw(key: str) -> None:
    spec: DrawSpec = specs.read(key)
    with storage.filling(layout.figures(spec.study)) as folder:
        drawn = []
        # A user's lone study has no overview, and loading the chart libraries takes seconds.
        if spec.study in spec.parts or len(spec.parts) > 1 or any(spec.parts.values()):
            from bagstudy.pipeline.run_figures import figures
            from bagstudy.report.charts import export

            drawn = [export.write(figure, folder) for figure in figures(spec)]
        storage.save(folder / INDEX, drawn)
