"""Figures, as Altair charts of result tables. They compute no statistics."""
