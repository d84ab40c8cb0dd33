"""A tournament's results as files for people."""
