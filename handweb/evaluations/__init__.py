"""Data sets, evaluation runs and their reports."""
