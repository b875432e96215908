"""Turn a study's sums into estimates with standard errors."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.summary_step", "summarise")
