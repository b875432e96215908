"""Measure each model's loss on the validation and training rows."""

from bagstudy.pipeline import fit_steps, runner

runner.run(fit_steps.score)
