"""Fit a table's recommended trees to all its rows, and save them."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.model_step", "fit_model")
