"""The two documents' figures, and those that show what they argue."""
