"""Write the report."""

from bagstudy.pipeline import report_steps, runner

runner.run(report_steps.render)
