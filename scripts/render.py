"""Write the report."""

from bagstudy.pipeline import runner

runner.run("report_steps", "render")
