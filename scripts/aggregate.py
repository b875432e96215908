"""Average members into bags."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.fit_steps", "aggregate")
