"""The step that draws the figures of a study, or those of the whole run."""

from functools import partial
from itertools import islice, zip_longest
from pathlib import Path

from bagstudy import storage
from bagstudy.pipeline import layout, processes, specs
from bagstudy.pipeline.specs import DrawSpec
from bagstudy.report.charts.drawn import INDEX, Drawn


def draw(key: str) -> None:
    spec: DrawSpec = specs.read(key)
    with storage.filling(layout.figures(spec.study)) as folder:
        shares = []
        # A user's lone study has no overview, and loading the chart libraries takes seconds.
        if spec.study in spec.parts or len(spec.parts) > 1 or any(spec.parts.values()):
            step = processes.count()
            shares = processes.side_by_side([partial(_every, step, at, spec, folder) for at in range(step)])
        storage.save(folder / INDEX, [drawn for turn in zip_longest(*shares) for drawn in turn if drawn])


def _every(step: int, first: int, spec: DrawSpec, folder: Path) -> list[Drawn]:
    from bagstudy.pipeline.run_figures import figures
    from bagstudy.report.charts import export

    return [export.write(figure, folder) for figure in islice(figures(spec), first, None, step)]
