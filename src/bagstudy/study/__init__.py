"""The study file: its keys, its limits, and how it is read."""
