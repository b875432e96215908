"""Read a data file and deal its rows into folds."""

from bagstudy.pipeline import source_steps, runner

runner.run(source_steps.read_table)
