"""A table of real observations: reading it, splitting it, and judging models on it."""
