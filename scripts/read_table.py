"""Read a data file and deal its rows into folds."""

from bagstudy.pipeline import runner

runner.run("source_steps", "read_table")
