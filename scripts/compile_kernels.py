"""Compile the tree and the losses into numba's cache."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.fit_steps", "compile_kernels")
