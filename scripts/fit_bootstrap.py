"""Fit the learner to each resample."""

from bagstudy.pipeline import fit_steps, runner

runner.run(fit_steps.fit_bootstrap)
