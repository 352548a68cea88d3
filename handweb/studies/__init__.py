"""Planned collections: a roster, visits and scans."""
