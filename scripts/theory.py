"""Measure what involves no learner: the bootstrap itself, and the functionals."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.theory_step", "theory")
