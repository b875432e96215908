"""The model that a study of a table saves, and the scoring of new rows with it."""
