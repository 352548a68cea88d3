"""Fills the demo with synthetic subjects and their history."""
