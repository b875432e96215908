"""Measure each model's loss on the validation and training rows."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.fit_steps", "score")
