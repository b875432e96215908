"""From sums to estimates with standard errors."""
