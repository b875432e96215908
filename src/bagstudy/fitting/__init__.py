"""Fitting learners to resamples, and turning their predictions into bags and losses."""
