"""Gather this run's figures in one folder."""

from bagstudy.pipeline import runner

runner.run("report_steps", "collect_figures")
