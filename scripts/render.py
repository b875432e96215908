"""Write the report."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.render_step", "render")
