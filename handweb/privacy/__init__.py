"""Erasure, retention, and a subject's own copy of their data."""
