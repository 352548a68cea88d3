"""Subjects and scans in bulk."""
