"""Draw a batch of training and validation sets."""

from bagstudy.pipeline import source_steps, runner

runner.run(source_steps.simulate)
