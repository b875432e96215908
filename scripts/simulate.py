"""Draw a batch of training and validation sets."""

from bagstudy.pipeline import runner, source_steps

runner.run(source_steps.simulate)
