"""Fit the learner to each whole training set."""

from bagstudy.pipeline import fit_steps, runner

runner.run(fit_steps.fit_single)
