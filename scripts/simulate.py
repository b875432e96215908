"""Draw a batch of training and validation sets."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.source_steps", "simulate")
