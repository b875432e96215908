"""Measure what involves no learner: the bootstrap itself, and the functionals."""

from bagstudy.pipeline import runner

runner.run("measure_steps", "theory")
