"""The built-in rivals: a GLM, a spline GLM and gradient boosting, as plain functions of a sample."""
