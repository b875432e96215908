"""Draw and export the figures of a study, or of the whole run."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.draw_step", "draw")
