"""All that is particular to the two documents: their theory, claims, figures and chapters."""
