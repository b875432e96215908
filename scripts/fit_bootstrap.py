"""Fit the learner to each resample."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.fit_steps", "fit_bootstrap")
