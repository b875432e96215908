"""Fit the learner to each whole training set."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.fit_steps", "fit_single")
