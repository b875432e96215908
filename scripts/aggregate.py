"""Average members into bags."""

from bagstudy.pipeline import fit_steps, runner

runner.run(fit_steps.aggregate)
