"""Gather this run's figures in one folder."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.gather_step", "collect_figures")
