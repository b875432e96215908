"""The HTML report. Its prose is in the templates; what depends on results is worded here."""
