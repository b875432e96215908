"""Deal the rows of a table, which planning has read and checked, into folds and blocks."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.source_steps", "read_table")
