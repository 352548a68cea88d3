"""Scans, and the stations that take them."""
