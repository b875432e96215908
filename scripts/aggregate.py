"""Average members into bags."""

from bagstudy.pipeline import runner

runner.run("fit_steps", "aggregate")
